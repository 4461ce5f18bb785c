"""A skeleton's anatomy as lines that are fixed to its bones, so that they can be drawn in any pose."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...arrays import Floats
from ...diagram import Diagram, Point, Stroke, around
from ...maths.rotations import norm
from .body import Skeleton
from .rig import carried, lineage

ARROW = 0.8  # body sizes
ORIGIN = np.zeros(3)


@lru_cache(maxsize=1)
def diagram_of(body: Skeleton) -> Diagram:
    rig, anatomy, parts = body.rig, body.anatomy, body.parts
    tips, stand = _tips(body), anatomy.stand

    def point(bone: int, place: Floats) -> Point:
        x, y, z = place.tolist()
        return rig.names[bone], x, y, z

    def line(bones: Sequence[int], then: Sequence[int] = ()) -> list[Point]:
        """Through the bones' heads, to the head of the next bone or else the last one's tip."""
        end = point(then[0], ORIGIN) if then else point(bones[-1], tips[bones[-1]])
        return [*(point(bone, ORIGIN) for bone in bones), end]

    def on_hips(*places: Floats) -> list[Point]:
        """From places in the mean pose."""
        into_hips = np.linalg.pinv(stand[None, anatomy.hips])
        return [point(anatomy.hips, each) for each in carried(into_hips, np.array(places))[0]]

    head = [] if parts.head is None else [parts.head]
    chains = {"spine": (parts.spine, [*parts.neck, *head]), "neck": (parts.neck, head), "head": (head, [])}
    strokes = [Stroke(part, line(*bones)) for part, bones in chains.items() if bones[0]]
    if parts.tail:
        strokes.append(Stroke("tail", line(parts.tail)))
    for arm in parts.arms:
        hand = [] if arm.hand is None else [arm.hand]
        strokes.append(Stroke("arm", line([*arm.collar, *arm.upper, *arm.lower], hand)))
        if hand:
            strokes.append(Stroke("hand", line(hand)))
    for number, leg in enumerate(anatomy.legs):
        bones = lineage(anatomy.parents, leg.toe)[::-1]
        sole = [point(*each) for each in zip(leg.sole_bones, leg.sole_points, strict=True)]
        joints = [point(bone, ORIGIN) for bone in bones[bones.index(leg.chain[0]) :]]
        strokes.append(Stroke("leg", [*joints, sole[0]]))
        strokes.append(Stroke("sole", [sole[index] for index in around(leg.sole(stand[None])[0])], number))

    centre = stand[list(anatomy.centre), :3, 3].mean(axis=0)
    strokes.append(Stroke("facing", on_hips(centre, centre + np.array([ARROW * body.size, 0, 0]))))
    if body.symmetry:
        bones = np.flatnonzero(anatomy.body).tolist()
        ends = np.vstack([carried(stand[None, bone], rig.reach_points(bone))[0] for bone in bones])
        (back, _, low), (front, _, high) = ends.min(axis=0), ends.max(axis=0)
        corners = [(back, low), (front, low), (front, high), (back, high), (back, low)]
        strokes.append(Stroke("symmetry", on_hips(*(np.array([x, centre[1], z]) for x, z in corners))))
    strokes.append(Stroke("hips", [point(anatomy.hips, ORIGIN)]))
    choosable = {*np.flatnonzero(anatomy.body | rig.deforms).tolist(), anatomy.hips}
    return Diagram(strokes, [point(bone, tips[bone]) for bone in sorted(choosable)])


def _tips(body: Skeleton) -> Floats:
    """(bones, 3) in each bone's space: its only child's head, or the far end of its skin.

    Its own tail comes last, since importers guess that.
    """
    rig, anatomy = body.rig, body.anatomy
    tips = np.outer(rig.lengths, [0, 1, 0])
    for bone, skin in enumerate(rig.skin):
        children = anatomy.stand[(anatomy.parents == bone) & anatomy.body, :3, 3]
        children = carried(np.linalg.pinv(anatomy.stand[None, bone]), children)[0]
        if len(skin) and len(children) != 1:
            tips[bone] = skin.min(axis=0) + skin.max(axis=0)
        elif norm(children).any():
            tips[bone] = children.mean(axis=0)
    return tips
