"""Streets for crowds, and a crowd's figures as the evaluated scene shows them."""

from dataclasses import dataclass

import bpy
import numpy as np

from . import curves, grounds, measures, weight


def post(x, y, radius=0.1, height=3.0):
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = [(x + radius * np.cos(turn), y + radius * np.sin(turn)) for turn in turns]
    sides = [(at, (at + 1) % 12, (at + 1) % 12 + 12, at + 12) for at in range(12)]
    return grounds.mesh_object("Post", [(*each, z) for z in (0, height) for each in ring], sides)


def street(count, length=20.0, y=0.0):
    """Opposing lanes across 8 m, which start in two rows, and the (6, 2) places of the posts among them."""
    lanes = [
        curves.poly([(0, y + across), (length, y + across)][:: 1 if index % 2 else -1])
        for index, across in enumerate(np.linspace(-4, 4, count))
    ]
    return lanes, np.array([(length * share, y + across) for share in (0.3, 0.5, 0.7) for across in (-2, 2)])


@dataclass
class Crowd:
    """Over all the frames that any walker has. Each stands at its ends before and after its own."""

    hips: np.ndarray  # (frames, walkers, 3)
    toes: np.ndarray  # (frames, walkers, toes, 3)
    spans: list  # each walker's own frames, as a slice
    size: float

    @property
    def closest(self):
        places = weight.flat(self.hips)
        pairs = np.triu_indices(places.shape[1], 1)
        return float(np.abs(places[:, pairs[0]] - places[:, pairs[1]]).min())

    def closest_to(self, points):
        return float(np.abs(weight.flat(self.hips)[..., None] - weight.flat(np.array(points))).min())

    def own(self, index):
        return self.hips[self.spans[index], index]

    def under_way(self, index):
        """Its own frames, without those at the end on which it is within a step of where it stands."""
        hips = self.own(index)
        away = np.flatnonzero(np.abs(weight.flat(hips - hips[-1])) > 0.3 * self.size)
        return hips[: away[-1] + 1] if len(away) else hips

    def each(self, figure):
        """Of each walker's hips until it arrives."""
        return np.array([figure(self.under_way(index)) for index in range(len(self.spans))])

    @property
    def speeds(self):
        return self.each(lambda hips: np.abs(weight.velocity(hips)).mean())

    @property
    def slowest(self):
        """Each walker's least speed."""
        return self.each(lambda hips: np.abs(weight.velocity(hips)).min())

    @property
    def grips(self):
        return np.array([weight.grip(self.own(index), 9.81) for index in range(len(self.spans))])

    @property
    def slides(self):
        found = []
        for index, span in enumerate(self.spans):
            toes = self.toes[span, index]
            planted = measures.plants(toes, self.own(index)[:, None], weight.FPS, self.size)
            found.append(measures.slide(toes, planted, weight.FPS))
        return np.array(found)

    def end_misses(self, lanes):
        ends = np.array([curves.dense_points(lane)[-1] for lane in lanes])
        return np.abs(weight.flat(self.hips[-1]) - weight.flat(ends))


def watch(results):
    """Play the results of armatures once, with their skins switched off for speed."""
    scene, objects = bpy.context.scene, [each.object for each in results]
    first, last = min(each.frame_start for each in results), max(each.frame_end for each in results)
    skins = [skin for obj in objects for skin in obj.children if not skin.hide_viewport]
    bones = [[obj.restride.hips, *(leg.toe for leg in obj.restride.legs)][:3] for obj in objects]
    current, points = scene.frame_current, []
    for skin in skins:
        skin.hide_viewport = True
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        shown = (obj.evaluated_get(graph) for obj in objects)
        points.append(
            [
                [(obj.matrix_world @ obj.pose.bones[name].head)[:] for name in own]
                for obj, own in zip(shown, bones, strict=True)
            ]
        )
    for skin in skins:
        skin.hide_viewport = False
    scene.frame_set(current)
    spans = [slice(each.frame_start - first, each.frame_end - first + 1) for each in results]
    points = np.array(points)
    return Crowd(points[:, :, 0], points[:, :, 1:], spans, objects[0].restride.size)
