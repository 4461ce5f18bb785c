"""Transfer: a target performs a source's motion. Retrieval shares the way that its result is stored."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from bpy.types import ID, Object

from ..core.analysis.behaviours import plain_label
from ..core.errors import RestrideError
from ..core.manifold.learned import CODE_WEIGHT, LearnedOptions, LearnedRepertoire, plan_learned_transfer
from ..core.motion.clip import Clip
from ..core.motion.course import Course
from ..core.steps import Steps
from ..core.transfer.meaning.wants import Pair, behaviours_of
from ..core.transfer.planning import TRAVELS, plan_transfer
from ..core.transfer.repertoire import Repertoire
from ..core.transfer.stitching import MatchedPlan
from ..scene.blocks.evaluation import describe, exists
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.following import Following, lanes_of, listed_following, store_following
from ..scene.kinds import character_list, character_of
from ..scene.library import Library
from ..scene.manifold.repertoires import load_repertoires
from ..scene.manifold.sources import load_motion
from ..scene.properties.following import LONGEST_DELAY, SIDES
from ..scene.properties.result import job_of, record_of
from ..scene.properties.transfer import chart_of, manifold_of
from ..scene.results import Result
from ..scene.selection import current_link, result_of
from ..scene.showing import Shot, playing_of
from ..scene.storage.manifolds import store_clip_chart, write_chart
from ..scene.terrain import Ground
from .delivery import Delivery, commit, prepare
from .job import Job, as_stored, check_choice
from .request import OutputSpec, Request, Setup

PHASES = ("AUTO", "LEARNED", "FOOTFALLS")
MOST_CODE_WEIGHT = 1000
MOST_NAMES = 16  # in a refusal
LONGEST_DISTANCE = 1e9  # world units
OTHER_PACE = 0.02  # the share by which a clip may play faster or slower than recorded, with no warning


@dataclass(frozen=True)
class PhaseResult(Result):
    phase: str  # which one was used: "LEARNED" or "FOOTFALLS"


def matched_spec(
    library: Library, matched: MatchedPlan, learned: LearnedRepertoire | None, first_frame: int
) -> Steps[OutputSpec]:
    """The plan, to be stored with its chart. If it was matched on a manifold, the chart has the codes."""
    code = (yield from learned.database_codes())[matched.places] if learned else None
    used = {clip.number for clip in matched.plan.clips}
    clips = [(source, library.clip(source)) for source in library.character.sources if source.number in used]

    def store_chart(result: ID) -> None:
        chart_of(result).name = manifold_of(library.character.obj) if learned else ""
        frames = first_frame + np.arange(len(matched.plan))
        write_chart(chart_of(result), frames, matched.phase, matched.going | matched.beating, code)

    return OutputSpec(clips, matched.plan.warned(*library.notes), finish=store_chart)


def commit_matched(deliveries: list[Delivery]) -> list[PhaseResult]:
    results = commit(deliveries)
    phases = ["LEARNED" if chart_of(each.output.result).name else "FOOTFALLS" for each in deliveries]
    return [PhaseResult(**vars(result), phase=phase) for result, phase in zip(results, phases, strict=True)]


@dataclass(frozen=True)
class TransferTo(Request):
    job = "transfer"

    target: Library
    source: Library
    clip: int | None  # its number in the source; None for whatever that is playing
    motion: int | Shot  # what is performed now: a clip's number, or the shot that the source plays
    made_for: int | str  # the clip's number or "shot", when the result was first made
    settings: LearnedOptions
    following: Following
    lane: int  # beside the source: 1 for the nearest on the left, -1 on the right, and so on outwards
    phase: str
    manifolds: tuple[str, str]  # the source's and the target's
    is_circular: bool = field(default=False, compare=False)  # the source follows this very result

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Object, options: dict[str, Any]
    ) -> Self | None:
        if not exists(partner):
            return None
        request = cls.of(character, setup, character_of(partner), options, listed_following(character.obj))
        return replace(request, is_circular=request.clip is None and character.obj in _leaders_of(partner))

    @classmethod
    def of(
        cls, target: Character, setup: Setup, source: Character, options: dict[str, Any], following: Following
    ) -> Self:
        start, other = source.origin(), target.origin()
        lane = options.get("lane", 1)
        settings = LearnedOptions(
            travel=options["travel"],
            swap_sides=options["swap_sides"],
            code_weight=options["code_weight"],
            pairs=tuple(Pair(*map(plain_label, pair)) for pair in following.pairs),
        )
        if settings.travel == "BESIDE":
            side = {"LEFT": abs(lane), "RIGHT": -abs(lane)}.get(following.side, lane)
            settings = replace(settings, side=side, distance=following.distance, delay=following.delay)
        elif start and other:
            settings = replace(settings, apart=(other[0] - start[0], other[1] - start[1]))
        clip = motion = options["clip"]
        if clip is None:
            playing = playing_of(source.obj)
            motion = playing if isinstance(playing, Shot) else source.source(playing and playing.name).number
        return cls(
            character=target,
            setup=setup,
            target=Library(target),
            source=Library(source),
            clip=clip,
            motion=motion,
            made_for=options.get("made_for", "shot" if isinstance(motion, Shot) else motion),
            settings=settings,
            following=following,
            lane=lane,
            phase=options["phase"],
            manifolds=(manifold_of(source.obj), manifold_of(target.obj)),
        )

    @property
    def options(self) -> dict[str, Any]:
        asked = {name: getattr(self.settings, name) for name in ("travel", "swap_sides", "code_weight")}
        return {"clip": self.clip, "phase": self.phase, "made_for": self.made_for, "lane": self.lane, **asked}

    @property
    def key(self) -> str:
        return f"{self.job}: {self.made_for}"

    @property
    def partner(self) -> Object:
        return self.source.character.obj

    @property
    def name(self) -> str:
        return f"{self.performed.name} from {self.partner.name}"

    @property
    def performed(self) -> ClipSource | Shot:
        return self.motion if isinstance(self.motion, Shot) else self.source.character.numbered(self.motion)

    def show_in_sidebar(self) -> None:
        store_following(self.character.obj, self.following)

    @property
    def cast(self) -> list[Character]:
        return [self.character, self.source.character]

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        leader, follower = f"'{self.partner.name}'", f"'{self.character.obj.name}'"
        if self.is_circular:  # each update would make the other's result stale, for ever
            raise RestrideError(
                f"{follower} follows {leader}, which follows it in turn, so it stays as it is. "
                "Give one of them a motion of its own."
            )
        library = yield from load_repertoires(self.source)
        target = yield from load_repertoires(self.target)
        motion = self.performed
        source, clip = yield from load_motion(library, motion)
        # The scene shows one of the source's frames on each of its own, whatever their rate.
        first = round(clip.first_frame) if self.clip is None else course.first_frame
        pace = course.fps / (clip.fps * clip.frame_step)
        notes = [*self._unknown_pairs(library.footfalls), *self._notes_on(clip, pace)]
        course = replace(course, fps=course.fps / pace, first_frame=first)
        settings = replace(self.settings, delay=self.settings.delay * pace)
        shared = source.learned and target.learned and len(set(self.manifolds)) == 1
        unlearned = f"No manifold has been learned for {leader} and {follower}"
        reason = source.trouble or target.trouble or unlearned
        if not shared and self.phase == "LEARNED":
            raise RestrideError(f"{reason}. Use Learn Manifold on both together.")
        learned = target.learned if shared and self.phase != "FOOTFALLS" else None
        if learned:
            planning = plan_learned_transfer(source.learned, clip, learned, course, settings)
        else:
            planning = plan_transfer(source.footfalls, clip, target.footfalls, course, settings)
        try:
            matched = yield from planning
        except RestrideError as error:
            raise RestrideError(f"{follower} cannot follow {leader}. {error}") from error
        spec = yield from matched_spec(self.target, matched, learned, first)
        if (source.trouble or target.trouble) and self.phase == "AUTO":
            notes.insert(0, f"{reason}, so the untrained phase, from the footfalls, was used.")
        spec = replace(
            spec, plan=replace(spec.plan, warnings=(*notes, *spec.plan.warnings)), first_frame=first
        )
        if isinstance(motion, Shot):
            return spec
        phase_track = yield from (source.learned or source.footfalls).phase_track(clip)
        code = source.learned and (yield from source.learned.codes([phase_track]))

        def finish(result: ID) -> None:
            spec.finish(result)
            self.source.character.remember(motion, clip)
            store_clip_chart(self.partner, phase_track, code)

        return replace(spec, finish=finish)

    def _notes_on(self, clip: Clip, pace: float) -> list[str]:
        """Warnings, where the scene does not show the source's motion as it was meant."""
        notes, follower = [], f"'{self.character.obj.name}'"
        if abs(pace - 1) > OTHER_PACE:
            notes.append(
                f"Clip '{clip.name}' plays at {pace:.0%} of its pace in this scene, and so does {follower}, "
                f"to stay in step. For the true pace, set the scene to {self.setup.fps / pace:.4g} fps."
            )
        if self.settings.travel == "BESIDE" and (clip.on_treadmill or clip.glides):
            notes.append(
                f"'{clip.name}' plays in place, so {follower} leaves '{self.partner.name}' behind. "
                "Let the source follow a path first."
            )
        return notes

    def _unknown_pairs(self, source: Repertoire) -> list[str]:
        known = behaviours_of(source)
        return [
            f"'{self.partner.name}' has no behaviour or clip '{theirs}', so its pair was not used."
            for theirs, _ in self.settings.pairs
            if theirs not in known
        ]


def _leaders_of(obj: Object) -> list[Object]:
    """The character whose playing motion this one follows, then the one which that follows, and so on."""
    leaders: list[Object] = []
    while True:
        link = current_link(obj)
        if not link or job_of(link) != TransferTo.job or not exists(link.partner) or link.partner in leaders:
            return leaders
        options = json.loads(record_of(result_of(link)).options or "{}")
        if "clip" not in options or options["clip"] is not None:
            return leaders
        obj = link.partner
        leaders.append(obj)


@Job
def transfer(
    source: Object,
    target: Object | Iterable[Object],
    clip: str | None = None,
    *,
    travel: str = "SCALED",
    side: str | None = None,
    distance: float | None = None,
    delay: float | None = None,
    pairs: Mapping[str, str] | None = None,
    swap_sides: bool = False,
    phase: str = "AUTO",
    code_weight: float = CODE_WEIGHT,
    lock_feet: bool = True,
    ground: Ground | None = None,
) -> Steps[PhaseResult | list[PhaseResult]]:
    """The target performs the source's motion with its own. A list of targets gives a list of results.

    With no `clip`, that is what the source is playing, shot included, and the result has the same frames.
    `travel`: "SCALED" is the source's path at the target's size, "SAME" the very same path, and "BESIDE" one
    that is `distance` to its "LEFT" or "RIGHT" `side`, and `delay` seconds behind. `pairs` gives the target's
    answer to each behaviour or clip of the source. These four are stored on the target; None leaves them.

    `phase`: "AUTO" uses a manifold if the two share one and else their footfalls; "LEARNED" and "FOOTFALLS"
    insist. `code_weight` is how much a manifold's codes count beside its phase; 0 leaves them out.
    """
    check_choice("travel", travel, TRAVELS)
    check_choice("phase", phase, PHASES)
    if not isinstance(code_weight, Real) or not 0 <= float(code_weight) <= MOST_CODE_WEIGHT:
        raise RestrideError(f"code_weight is {code_weight!r}, and must be from 0 to {MOST_CODE_WEIGHT}.")
    given, targets = _given_following(side, distance, delay, pairs), character_list(target)
    if not targets or source in targets:
        raise RestrideError(f"{describe(source)} needs another character as its target.")
    leader, deliveries = character_of(source), []
    asked = {"travel": travel, "swap_sides": bool(swap_sides), "code_weight": float(code_weight)}
    options = {"clip": None if clip is None else leader.source(clip).number, "phase": phase, **asked}
    followings = [listed_following(obj)._replace(**given) for obj in targets]
    for obj, following, lane in zip(targets, followings, lanes_of(followings), strict=True):
        character = character_of(obj)
        setup = Setup.of(character, ground, lock_feet)
        request = TransferTo.of(character, setup, leader, options | {"lane": lane}, following)
        if pairs:
            yield from _check_pairs(request)
        deliveries.append((yield from prepare(request)))
    results = commit_matched(deliveries)
    return results[0] if isinstance(target, Object) else results


def _given_following(side: Any, distance: Any, delay: Any, pairs: Any) -> dict[str, Any]:
    """The fields of a `Following` that the caller has set, rounded as storing them will."""
    given: dict[str, Any] = {}
    if side is not None:
        check_choice("side", side, tuple(each[0] for each in SIDES))
        given["side"] = side
    for name, value, most in (("distance", distance, LONGEST_DISTANCE), ("delay", delay, LONGEST_DELAY)):
        if value is None:
            continue
        if not isinstance(value, Real) or not 0 <= float(value) <= most:
            raise RestrideError(f"{name} is {value!r}, and must be from 0 to {most:g}.")
        given[name] = as_stored(float(value))
    if pairs is not None:
        names = [*pairs, *pairs.values()] if isinstance(pairs, Mapping) else [None]
        if not all(isinstance(name, str) and name.strip() for name in names):
            raise RestrideError(f'pairs is {pairs!r}, and must be names such as {{"wave": "bark"}}.')
        given["pairs"] = tuple(pairs.items())
    return given


def _check_pairs(request: TransferTo) -> Steps[None]:
    """A stored pair may be meant for another source, but a name that the caller gives must exist."""
    theirs, ours = zip(*request.settings.pairs, strict=True)
    for library, names in ((request.source, theirs), (request.target, ours)):
        known = behaviours_of((yield from load_repertoires(library)).footfalls)
        if unknown := [name for name in names if name not in known]:
            listed = ", ".join(known[:MOST_NAMES])
            if len(known) > MOST_NAMES:
                listed += ", ..."
            raise RestrideError(
                f"'{library.character.obj.name}' has no behaviour or clip '{unknown[0]}'. It has {listed}."
            )
