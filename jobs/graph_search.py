"""Making motion from the graph."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import bpy
import numpy as np
from bpy.types import ID, Object

from ..core.clip import Clip
from ..core.graph.composing import Composition, compose, lay
from ..core.graph.request import SearchRequest
from ..core.path.polyline import make_path
from ..core.steps import Steps
from ..scene import session
from ..scene.character import Character
from ..scene.curves import check_curve, read_path
from ..scene.evaluation import exists
from ..scene.kinds import character_of
from ..scene.properties.graph import graph_settings
from ..scene.properties.rows import store
from ..scene.results import Result
from .delivery import deliver
from .graph import GraphSource
from .graph_requests import Rows, list_request, listed_cues, make_request
from .job import Job
from .request import OutputSpec, Request, Setup


@dataclass(frozen=True)
class Synthesis(Request):
    job = "synthesize"

    graph: GraphSource
    curve: Object | None
    search: SearchRequest
    frames: int | None = field(compare=False)  # as it was asked for

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Any, options: dict[str, Any]
    ) -> Self | None:
        obj, curve = character.obj, character.settings.curve
        if not graph_settings(obj).use_curve:
            curve = None
        elif not exists(curve):
            return None
        cues = listed_cues(obj, along_curve=curve is not None)
        usual = None if curve else options.get("frames") or _scene_length()
        search = make_request(**cues, setup=setup, usual_frames=usual)
        return cls(character, setup, GraphSource.of(character), curve, search, cues["frames"])

    @property
    def options(self) -> dict[str, Any]:
        """A length that came from the scene's range stays, whatever that becomes."""
        return {"frames": self.search.frames}

    @property
    def key(self) -> str:
        return f"{self.job}:"

    @property
    def name(self) -> str:
        return f"{self.character.obj.name} Motion"

    def inputs(self) -> list[Any]:
        identity = self.graph.library.identity
        pins = [(pin.frame, identity(pin.clip), pin.clip_frame) for pin in self.search.pins]
        return [self.character, self.setup, self.graph, self.curve, replace(self.search, pins=()), pins]

    def choose(self, *, draft: bool) -> Steps[OutputSpec]:
        """A draft bends the last search's motion onto the curve."""
        library, owner = self.graph.library, self.graph.library.character
        spline = self.curve and read_path(self.curve, self.setup.frame)
        pinned = [library.source_named(pin.clip) for pin in self.search.pins]  # before a long build
        opened = yield from self.graph.open()
        for source in pinned:
            library.clip(source)
        self.character.body = owner.body
        path = spline and make_path(spline.sampled(), owner.body.size)

        def search() -> Steps[Composition]:
            return compose(opened.network, self.search, path)

        name, inputs = (
            ("composition", self.partner and self.partner.session_uid),
            (opened.network, self.search, bool(path)),
        )
        composition = yield from (session.cached(owner.obj, name, inputs, search) if draft else search())
        laid = lay(composition, path)

        def finish(_result: ID) -> None:
            opened.keep()
            session.keep(owner.obj, name, inputs, composition)

        plan = laid.plan
        numbers = dict.fromkeys(clip.number for clip in plan.clips)
        # For pinning: which side of a blend counts for more on each frame, and that side's own frame.
        second = plan.weight > 0.5
        clip_frames = np.where(second, plan.side(1, Clip.frame_at), plan.side(0, Clip.frame_at))
        return OutputSpec(
            clips=[(owner.numbered(number), library.clips[number]) for number in numbers],
            plan=plan,
            path=path,
            distance=laid.distance,
            warnings=(*laid.warnings, *library.notes),
            arrays={"clip_frames": np.column_stack([second, clip_frames])},
            finish=finish,
        )

    def show_in_sidebar(self) -> None:
        obj = self.character.obj
        list_request(obj, self.search, self.frames, along_curve=self.curve is not None)
        store(self.character.settings, curve=self.curve or self.character.settings.curve)
        listed = GraphSource.of(self.character).bans
        for ban in self.graph.bans[len(listed) :]:
            store(graph_settings(obj).bans.add(), **asdict(ban))


def _scene_length() -> int:
    scene = bpy.context.scene
    return max(scene.frame_end - scene.frame_start + 1, 1)


@Job
def synthesize(
    obj: Object,
    curve: Object | None = None,
    *,
    behaviours: Rows = (),
    poses: Rows = (),
    frames: int | None = None,
    seed: int = 0,
    markers: Rows = (),
    lock_feet: bool = True,
    ground: Any = None,
) -> Steps[Result]:
    """New motion from the character's clips. The graph is built first if it is missing or stale.

    `behaviours` are (share of the curve's length where it starts, label). A label that does not travel is
    a stop, and a third value is its seconds. `poses` are (scene frame, clip, frame of that clip), and
    `markers` (share of the curve's length, scene frame). `frames` is the result's length. With neither
    curve nor poses the motion is varied, or follows `behaviours` by shares of the time.
    """
    character = character_of(obj)
    setup = Setup.of(character, ground, lock_feet)
    search = make_request(
        behaviours, poses, markers, frames, seed, setup, _scene_length() if curve is None else None
    )
    if curve is not None:
        check_curve(curve)
    return (yield from deliver(Synthesis(character, setup, GraphSource.of(character), curve, search, frames)))
