"""Who takes part in a transfer or a manifold. Light enough for every redraw."""

from typing import Any

from bpy.types import Context, Object

from ...core.arrays import Floats
from ...core.steps import Progress
from ..blocks.evaluation import exists
from ..properties.character import selected_clip
from ..properties.transfer import chart_of, manifold_of, phase_of
from ..selection import characters, has_motion, owner_of, playing_result
from ..storage import read_arrays

background: list[Progress] = []  # of the training or installing that is under way, if any


def targets_of(context: Context, source: Object) -> list[Object]:
    """The chosen target and the other selected characters."""
    chosen, everyone = phase_of(source).target, characters(context.scene)
    selected = (owner_of(obj, everyone) for obj in context.view_layer.objects.selected if obj.type != "CURVE")
    found = [chosen if exists(chosen) else None, *selected]
    return [obj for obj in dict.fromkeys(found) if obj and obj != source and has_motion(obj)]


def classmates(context: Context, obj: Object) -> list[Object]:
    """The characters in the scene that share its manifold, itself first. Empty if it has none."""
    own = manifold_of(obj)
    return (
        [obj, *(each for each in characters(context.scene) if each != obj and manifold_of(each) == own)]
        if own
        else []
    )


def shown_chart(obj: Object) -> tuple[str, dict[str, Floats]]:
    """The name and the chart of the result that is playing, or else of the selected clip."""
    result, clip = playing_result(obj), selected_clip(obj)
    of_clip = (each for each in phase_of(obj).charts if clip and each.clip_number == clip.number)
    chart: Any = chart_of(result) if result else next(of_clip, None)
    arrays = read_arrays(chart) if chart else {}
    if result and chart.name != manifold_of(obj):  # its codes are those of another manifold
        arrays.pop("code", None)
    return (result or clip).name if arrays else "", arrays
