"""Every button that removes a row gives the same answer to a row that is not there."""

import bpy
import pytest

from support import cast

# Each operator's list, its index's name, and its other arguments.
REMOVERS = {
    "remove_row": ("restride_graph.markers", "index", {"rows": "markers"}),
    "reset_step": ("restride_notes.steps", "index", {}),
    "remove_layer": ("restride_layers.looks", "index", {"rows": "looks"}),
    "remove_pair": ("restride_following.pairs", "index", {"target": "Walker"}),
    "remove_from_cast": ("restride_crowd.cast", "index", {}),
    "edit_holds": ("restride.holds", "remove", {}),
    "edit_legs": ("restride.legs", "remove", {}),
    "edit_hands": ("restride.hands", "remove", {}),
}


@pytest.fixture
def walker():
    obj = bpy.context.view_layer.objects.active = cast.only(cast.person(), "Walk")
    obj.name = "Walker"
    return obj


@pytest.mark.parametrize("operator", REMOVERS)
def test_only_a_row_that_shows_is_removed(walker, operator):
    path, index_name, others = REMOVERS[operator]
    items = walker.path_resolve(path)
    items.clear()
    for name in ("first", "hidden", "last"):
        items.add().name = name
    items["hidden"].removed = True  # as a library override marks its library's row

    def remove(index):
        return getattr(bpy.ops.restride, operator)(**others, **{index_name: index})

    for index in (1, 3):
        with pytest.raises(RuntimeError, match=f"at index {index}, so nothing was removed"):
            remove(index)
    assert remove(0) == {"FINISHED"}
    assert items.keys() == ["hidden", "last"]


@pytest.mark.parametrize("name", ["cues", "seed", "doubles"])
def test_rows_are_removed_only_from_the_lists_that_the_user_edits(walker, name):
    with pytest.raises(RuntimeError, match="must be one of stretches"):
        bpy.ops.restride.remove_row(rows=name, index=0)
