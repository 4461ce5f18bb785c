"""The poster's comparison: warped transitions of free length, beside unwarped ones of a third of a second.

Both kinds start from the same frames. The picture goes to out/mesh-transitions.png.
"""

from pathlib import Path

import bpy
import numpy as np

import harness
from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core.analysis.loops import as_cycle
from bl_ext.user_default.restride.core.motion.route import Transition, plan_route
from bl_ext.user_default.restride.core.motion.transitions import LONGEST, blend_cost, lowest_cells, pair_up
from bl_ext.user_default.restride.core.steps import finish
from bl_ext.user_default.restride.jobs.delivery import open_clips
from support import images, meshes, session, sheets

FIXED = 1 / 3  # seconds, as in Kovar's motion graphs
STARTS = 30
PICTURE = Path(__file__).parents[1] / "out" / "mesh-transitions.png"
BLUE, RED = (40, 90, 220), (220, 50, 40)


def unwarped(pairing, start):
    cells = start + np.arange(round(FIXED * pairing.rate) + 1)[:, None]
    along = pairing.distance[tuple(cells.T)]
    cost = blend_cost((along[1:] + along[:-1]).sum() / 2 / pairing.rate, (len(along) - 1) / pairing.rate)
    rows = np.column_stack([pairing.source_rows[cells[:, 0]], pairing.target_rows[cells[:, 1]]])
    return Transition(pairing.source, pairing.target, rows, float(cost))


def mean_gap(body, transition):
    """The exact manifold distance between the poses that play together. The search never sees it."""
    rows = transition.rows(np.linspace(0, 1, 7)).T
    a, b = (clip.sample(clip.poses, at) for clip, at in zip(transition.clips, rows, strict=True))
    return np.mean([body.space.distance(*pair) for pair in zip(a, b, strict=True)])


def compare(name, obj, first, second):
    character, [(_, a), (_, b)] = finish(open_clips(obj, first, second))
    body = character.body
    a, b = (as_cycle(body, clip) for clip in (a, b))
    pairing = pair_up(body, a, b, *((0, clip.last + clip.cyclic * LONGEST * clip.fps) for clip in (a, b)))
    room = round(LONGEST * pairing.rate)
    rough = pairing.rough()[:-room, :-room]
    if a is b:
        rough[np.abs(np.subtract(*np.indices(rough.shape))) < room] = np.inf
    starts = lowest_cells(rough, STARTS, apart=2)
    ours, fixed = pairing.solve(starts), [unwarped(pairing, start) for start in starts]
    # The cost has no target: the warp minimises it, and the fixed blend is one of those that it tries.
    for measure, of, target in (
        ("cost", lambda each: each.cost, ""),
        ("pose distance", lambda each: mean_gap(body, each), "less"),
    ):
        own, theirs = (np.mean([of(each) for each in kind]) for kind in (ours, fixed))
        harness.report(
            f"Mesh transitions: mean {measure}",
            f"{name}, {len(starts)} starts",
            own,
            unit="",
            baseline=("fixed, unwarped", theirs),
            target=target,
            met=own < theirs if target else None,
        )
    return body, pairing, ours, fixed


def draw(body, pairing, ours, fixed):
    """For the start with the median gain: the distances with each kind's way through them, and its poses."""
    ratios = [own.cost / other.cost for own, other in zip(ours, fixed, strict=True)]
    index = np.argsort(ratios)[len(ours) // 2]
    corner, rows = np.rint(ours[index].warp[0]).astype(int), []
    cells = pairing.distance[corner[0] :, corner[1] :][:22, :22]
    faces = body.space.topology.vertex[body.space.topology.triangles]
    for transition, colour in ((ours[index], BLUE), (fixed[index], RED)):
        chart = np.repeat(255 - 200 * cells[..., None] / cells.max(), 3, axis=2).astype(np.uint8)
        chart[tuple(np.rint(transition.warp - corner).astype(int).T)] = colour
        points = finish(body.perform(plan_route([transition], 30, 6), lock_feet=False)).vertices()
        PICTURE.parent.mkdir(exist_ok=True)
        sheet = sheets.contact_sheet(
            PICTURE, [meshes.keyed_object("Blend", points, faces)], range(1, 7), width=1320
        )
        rows.append(np.hstack([chart.repeat(10, axis=0).repeat(10, axis=1), sheet[-220:]]))
    images.write_png(PICTURE, np.vstack(rows))


session.reset()
draw(*compare("sample walk to run", api.add_sample_scene()[2], "Walk", "Run"))
if data := harness.data():
    session.reset()
    compare("crane to itself", api.import_clips(data / "crane", fps=25), None, None)
    session.reset()
    bpy.ops.import_scene.gltf(filepath=str(data / "rigs" / "AnimationLibrary_Godot_Standard.gltf"))
    skin = next(obj for obj in bpy.data.objects if obj.type == "MESH" and obj.modifiers)
    actions = [
        next(each for each in bpy.data.actions if each.name.startswith(n)) for n in ("Walk_Loop", "Jog_Fwd")
    ]
    compare("UAL walk to jog", skin, *api.add_clips(skin, actions))
