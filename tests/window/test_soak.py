"""Random work in a real window. A crash ends the run, and a traceback fails it."""

import os
import random

import bpy

from bl_ext.user_default.restride import api
from support import cast, curves, grounds, session
from support.window import Window

STEPS = int(os.environ.get("RESTRIDE_SOAK_STEPS", "300"))
BUTTONS = [
    "follow_path",
    "follow_path",
    "fit_path",
    "make_loop",
    "join_clips",
    "play_clip",
    "keep_as_strip",
    "edit_path",
    "synthesize",
    "new_take",
]
dice = random.Random(int(os.environ.get("RESTRIDE_SOAK_SEED", "7")))


def call(operator, *arguments, **properties):
    with Window().override():
        try:
            return operator.poll() and operator(*arguments, **properties)
        except RuntimeError as error:  # a refusal is an answer; a traceback is not
            if "Traceback" in str(error):
                raise


def pick(collection, kind=None):
    return dice.choice([each for each in collection if kind in (None, getattr(each, "type", None))] or [None])


def characters():
    return [obj for obj in bpy.context.scene.objects if obj.restride.clips]


def select(obj):
    call(bpy.ops.object.mode_set, mode="OBJECT")
    call(bpy.ops.object.select_all, action="DESELECT")
    bpy.context.view_layer.objects.active = obj
    if obj and obj.visible_get():
        obj.select_set(True)


def change_a_setting():
    if rig := pick(characters()):
        name, values = dice.choice(
            [
                ("timing", ["FILL", "STRETCH"]),
                ("lock_feet", [True, False]),
                ("clip_index", [0, 1, 1, 2]),
                ("start_frame", [1, 20]),
                ("bake_copy", [False, False, True]),
                ("travel", ["AUTO", "OBJECT"]),
                ("ground", [None, bpy.data.objects.get("Box")]),
            ]
        )
        setattr(rig.restride, name, dice.choice(values))
        call(bpy.ops.ed.undo_push, message="Setting")


def delete_an_object():
    select(pick(bpy.context.scene.objects, dice.choice(["CURVE", "CURVE", None])))
    call(bpy.ops.object.delete, "EXEC_DEFAULT", True)


def delete_an_action():
    if action := pick(bpy.data.actions):
        bpy.data.actions.remove(action)
        call(bpy.ops.ed.undo_push, message="Delete")


def enter_a_mode():
    """Most often on a result, where Live must not write."""
    results = [obj for obj in bpy.context.scene.objects if obj.restride_result.format]
    if obj := pick(results if results and dice.random() < 0.7 else bpy.context.scene.objects):
        select(obj)
        modes = {"MESH": ["EDIT", "SCULPT", "WEIGHT_PAINT"], "ARMATURE": ["EDIT", "POSE"]}
        call(bpy.ops.object.mode_set, "EXEC_DEFAULT", True, mode=dice.choice(modes.get(obj.type, ["EDIT"])))


def hide_or_show():
    hidden = [obj for obj in bpy.context.scene.objects if obj.hide_viewport]
    obj = pick(hidden or bpy.context.scene.objects)
    if obj and obj.mode == "OBJECT":
        obj.hide_viewport = not hidden
        call(bpy.ops.ed.undo_push, message="Hide")


def change_the_rate():
    bpy.context.scene.render.fps = dice.choice([24, 30])
    call(bpy.ops.ed.undo_push, message="Rate")


def work_in_the_second_window():
    """A job blocks only its own window."""
    windows = bpy.context.window_manager.windows
    if len(windows) == 1:
        call(bpy.ops.wm.window_new)
        return
    with bpy.context.temp_override(window=windows[1]):
        work = dice.choice(
            [bpy.ops.object.empty_add, bpy.ops.object.delete, bpy.ops.ed.undo, bpy.ops.wm.window_close]
        )
        if work.poll():
            work("EXEC_DEFAULT", True)


def move_points():
    if bpy.context.mode == "SCULPT":  # there this call crashes Blender 4.3 by itself, with no extension
        return
    call(bpy.ops.curve.select_random, seed=dice.randrange(99))
    call(
        bpy.ops.transform.translate,
        "EXEC_DEFAULT",
        True,
        value=(dice.uniform(-0.5, 0.5), dice.uniform(-0.5, 0.5), 0),
    )


def test_editing_undoing_deleting_saving_and_loading(window, tmp_path):
    path, results = str(tmp_path / "soak.blend"), set()
    for obj in (cast.person(), cast.dog()):
        bpy.data.objects.remove(obj.children[0])  # skins only make the software renderer slow
        obj.restride.curve = curves.s_curve(3, kind=curves.nurbs, count=6)
    cast.only(cast.capture(), "Walk").restride.curve = curves.s_curve(1.5, kind=curves.nurbs, count=6)
    bpy.data.objects["Capture"].restride_surface.tolerance = 3
    grounds.box((-30, -30, -1), (30, 30, 0))
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.save_as_mainfile(filepath=path + ".first", copy=True)
    yield from window.open_tab()

    def load():
        has_rigs = pick(bpy.context.scene.objects, "ARMATURE")
        bpy.ops.wm.open_mainfile(
            filepath=path if has_rigs and dice.random() < 0.6 else path + ".first", load_ui=False
        )

    moves = [
        (6, lambda: call(getattr(bpy.ops.restride, dice.choice(BUTTONS)), "INVOKE_DEFAULT", True)),
        (
            3,
            lambda: call(
                bpy.ops.restride.drag_path,
                "EXEC_DEFAULT",
                True,
                at=dice.random(),
                offset=(dice.uniform(-1, 1), dice.uniform(-1, 1), 0),
            ),
        ),
        (2, move_points),
        (2, change_a_setting),
        (2, lambda: select(pick(characters()))),
        (1, enter_a_mode),
        (0.8, hide_or_show),
        (0.3, change_the_rate),
        (0.3, work_in_the_second_window),
        (4, lambda: call(bpy.ops.ed.undo)),
        (2, lambda: call(bpy.ops.ed.redo)),
        (0.7, delete_an_object),
        (0.5, delete_an_action),
        (0.3, lambda: call(bpy.ops.object.duplicate, "EXEC_DEFAULT", True)),
        (0.7, lambda: bpy.ops.wm.save_as_mainfile(filepath=path)),
        (0.7, load),
    ]
    for _ in range(STEPS):
        dice.choices([move for _, move in moves], [weight for weight, _ in moves])[0]()
        yield
        if window.window.modal_operators:  # a job is under way: let it finish, or get in its way
            ending = dice.random()
            if ending < 0.1:
                load()
            elif ending < 0.3:
                work_in_the_second_window()
            elif ending < 0.5:
                yield from window.move(window.centre())
                yield from window.key("ESC")
            yield from window.wait_until(lambda: not window.window.modal_operators, 60)
        results |= {action.restride_result.channels for action in bpy.data.actions}
        assert len(bpy.data.scenes) == 1
    assert len(results) > STEPS / 20
    session.reset()
    with window.override():
        assert api.follow_path(cast.person(), curves.s_curve(3)).quality.slide < 0.01
