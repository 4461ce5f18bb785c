"""Who takes part in a transfer or a manifold, and what there is to show. Light enough for every redraw."""

from bpy.types import Context, Object

from ...core.arrays import Floats
from ...core.manifold.codebook_stats import CodebookStats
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


def manifold_members(context: Context, obj: Object) -> list[Object]:
    """The characters in the scene that share its manifold, itself first. Empty if it has none."""
    own, everyone = manifold_of(obj), dict.fromkeys([obj, *characters(context.scene)])
    return [each for each in everyone if own and manifold_of(each) == own]


def codebook_stats_of(obj: Object) -> CodebookStats | None:
    """None if it has no manifold, or if the stored arrays are damaged."""
    arrays = read_arrays(phase_of(obj).atlas) if manifold_of(obj) else {}
    return CodebookStats(**arrays) if arrays.keys() == CodebookStats.__annotations__.keys() else None


def shown_chart(obj: Object) -> tuple[str, dict[str, Floats]]:
    """The name and the chart of the result that is playing, or else of the selected clip."""
    result, clip = playing_result(obj), selected_clip(obj)
    of_clip = (each for each in phase_of(obj).charts if clip and each.clip_number == clip.number)
    chart = chart_of(result) if result else next(of_clip, None)
    arrays = read_arrays(chart) if chart else {}
    if result and chart.name != manifold_of(obj):  # its codes are those of another manifold
        arrays.pop("code", None)
    name = (result or clip).name if arrays else ""
    return name, arrays
