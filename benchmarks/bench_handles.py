"""The draft during a drag of each kind of handle, against that of a drag of the same shot's path."""

import itertools

import bpy

import harness
from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.storage import read_arrays
from support import cast, curves, session


def main():
    session.reset()
    if data := harness.data():
        obj = api.import_clips(sorted((data / "accad-male1").glob("*.bvh")), scale=0.01)
    else:
        obj = cast.person()
    curve, graph = curves.s_curve(16, kind=curves.nurbs, count=8), obj.restride_graph
    cues = {"behaviours": [(0.5, "idle", 2)], "markers": [(0.25, 120)], "speeds": [(0.7, 1.0)]}
    result = api.synthesize(obj, curve, facings=[(0.5, (8, 9, 0))], **cues)
    foot, first, last = read_arrays(obj.animation_data.action.restride_result)["plants"][3, :3]
    step, stop = api.step_at(obj, int(first + last) // 2, int(foot)), graph.stretches[0]
    edits = {
        "the path": lambda sign: api.drag_path(curve, 0.9, (0, 0.2 * sign)),
        "a flag": lambda sign: setattr(stop, "share", 0.5 + 0.01 * sign),
        "a stop's arrow": lambda sign: setattr(stop, "facing_point", (8 + sign, 9, 0)),
        "a speed's arrow": lambda sign: setattr(graph.speeds[0], "speed", 1 + 0.1 * sign),
        "a stop's length": lambda sign: setattr(stop, "seconds", 2 + 0.3 * sign),
        "a marker's frame": lambda sign: setattr(graph.markers[0], "frame", 120 + 5 * sign),
        "a footprint": lambda sign: setattr(step, "offset", (0.05 * sign, 0, 0)),
    }
    signs, times = itertools.cycle([1, -1]), {}
    for name, edit in edits.items():

        def update(edit=edit):
            edit(next(signs))
            assert api.update_live(obj, dragging=True)
            bpy.context.view_layer.update()

        times[name] = harness.seconds(update, repeats=15)
    path = times.pop("the path")
    for name, seconds in times.items():
        harness.report(f"Drag {name}", f"{result.frame_end} frames", seconds, baseline=("the path", path))


main()
