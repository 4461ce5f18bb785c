"""A character's cues as the sidebar, the viewport and the timeline show them."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from bpy.types import Context, Object

from ..core.errors import RestrideError
from ..scene.crowds import is_walker
from ..scene.properties.graph import CUE_LISTS, cue_rows, graph_settings, travels
from ..scene.properties.rows import Group, indexed_rows
from ..scene.selection import chosen_curve
from ..scene.session import trusting
from ..scene.units import speed_text
from .live import unmet_cues

if TYPE_CHECKING:  # it brings SciPy with it
    from ..core.maths.anchors import DrawnLine

SAME_PLACE = 1e-3  # of the curve's length, between a cue and what a result says about it


class CueKind(NamedTuple):
    name: str
    description: str
    icon: str
    rows: str  # the list that holds it
    answers_for: tuple[str, ...]  # the kinds of `UnmetCue` that are its doing


KINDS = {
    "GAIT": CueKind("Gait", "Walk or run from a place on", "ARMATURE_DATA", "stretches", ("GAIT",)),
    "STOP": CueKind("Stop", "Stand still at a place", "PAUSE", "stretches", ("GAIT", "FACING")),
    "GESTURE": CueKind("Gesture", "Stop and play a clip", "VIEW_PAN", "stretches", ("GAIT", "FACING")),
    "SPEED": CueKind("Speed", "Go slower or faster from a place on", "FF", "speeds", ("SPEED",)),
    "MARKER": CueKind(
        "Be Here", "A marker: be at a place on the current frame", "MARKER_HLT", "markers", ("MARKER",)
    ),
}


class Cue(NamedTuple):
    kind: str  # one of `KINDS`
    number: int  # its index in its list
    row: Group
    share: float  # where it is now
    is_unmet: bool

    @property
    def rows(self) -> str:
        return KINDS[self.kind].rows

    @property
    def stands(self) -> bool:
        return self.kind in ("STOP", "GESTURE")

    @property
    def caption(self) -> str:
        return f"{self._asks}: not met" if self.is_unmet else self._asks

    @property
    def _asks(self) -> str:
        if self.kind == "MARKER":
            return f"frame {self.row.frame}"
        if self.kind == "SPEED":
            return speed_text(self.row.speed) if self.row.speed else "own speed"
        name = "stop" if self.kind == "STOP" else self.row.behaviour or "any gait"
        return f"{name} {self.row.seconds:.1f} s" if self.stands and self.row.seconds else str(name)


def _kind_of(rows: str, row: Group) -> str:
    if rows == "speeds":
        return "SPEED"
    if rows == "markers":
        return "MARKER"
    if travels(row):
        return "GAIT"
    return "STOP" if row.behaviour.strip().lower() == "idle" else "GESTURE"


def cue_curve(context: Context, obj: Object) -> Object | None:
    """The curve that the cues are on. With none, they are spread over the time."""
    ignored = obj.is_property_set("restride_graph") and not graph_settings(obj).use_curve
    return None if ignored else chosen_curve(context, obj)


def cue_line(context: Context, obj: Object) -> "DrawnLine | None":
    """The line of the `cue_curve`, if it can be read."""
    if curve := cue_curve(context, obj):
        from ..scene.cues import drawn_line

        with suppress(RestrideError), trusting():
            return drawn_line(curve)
    return None


def cues_of(context: Context, obj: Object) -> list[Cue]:
    """The character's cues, in their order along the path. A walker has none: it uses its crowd's."""
    if not cue_rows(obj) or is_walker(obj):
        return []
    from ..scene.cues import share_of

    curve, unmet, cues = cue_curve(context, obj), unmet_cues(obj), []
    with trusting():
        for name in CUE_LISTS:
            for index, row in indexed_rows(getattr(graph_settings(obj), name)):
                kind, share = _kind_of(name, row), share_of(row, curve)
                missed = (each.share for each in unmet if each.kind in KINDS[kind].answers_for)
                cues.append(Cue(kind, index, row, share, any(abs(at - share) < SAME_PLACE for at in missed)))
    return sorted(cues, key=lambda cue: cue.share)
