"""The way of every request: read its course, choose its frames, adjust and perform them, and write them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object

from ..core.adjust.footprints import perform_with_steps
from ..core.adjust.pipeline import adjust
from ..core.adjust.splicing import continued, remaining
from ..core.crowd.collisions import Collision, with_obstacles
from ..core.crowd.obstacles import FloorPlan
from ..core.crowd.outline import Outline
from ..core.crowd.sizes import own_course, with_own_targets
from ..core.crowd.traffic import Trail
from ..core.errors import RestrideError
from ..core.maths.polyline import make_path
from ..core.motion.approved import Approved, plan_arrays
from ..core.motion.body import Performance
from ..core.motion.clip import Clip
from ..core.motion.course import Course
from ..core.motion.cues import placed
from ..core.motion.footprint import footprint_of
from ..core.motion.plan import Plan
from ..core.motion.quality import Quality, Trouble, assess, troubles
from ..core.motion.review import review
from ..core.steps import Steps
from ..scene import results, session, tweaks
from ..scene.blocks.checksums import influences
from ..scene.character import Character, Destination, NeedsNewTakeError, Output
from ..scene.clips import ClipSource
from ..scene.curves import read_path
from ..scene.holds import read_holds
from ..scene.kinds import character_of
from ..scene.layers import with_layers
from ..scene.notes import Notes, store_steps
from ..scene.obstacles import read_obstacles, set_obstacles
from ..scene.properties.result import record_of
from ..scene.properties.rows import store
from ..scene.results import Result
from ..scene.selection import characters, existing_ground, ground_of, result_of
from ..scene.staging import check_guards, editing_mode, guard, scene_rate
from ..scene.storage import FORMAT
from ..scene.terrain import read_terrain, scenery_of, set_ground
from .request import OutputSpec, Request, Setup

MOST_WARNINGS = 3  # about places in the result; the panel lists more
NOTICEABLE_SLIDE = 0.03  # body sizes a second, beyond what was solved
# A checksum can be compared only with one that was taken the same way, of the same Blender's settings.
STAMP = f"{FORMAT}/{bpy.app.version[0]}.{bpy.app.version[1]}"


class Purpose(Enum):
    JOB = auto()  # writes over the earlier result if it may, and otherwise makes a new take
    LIVE = auto()  # only ever writes over the earlier result
    DRAFT = auto()  # likewise, and quickly: during a drag


@dataclass(frozen=True)
class Delivery:
    """A result that is ready to play. Nothing that exists has changed yet."""

    request: Request
    inputs: int  # its checksum, before anything was written
    spec: OutputSpec
    output: Output
    summary: Result
    troubles: list[Trouble]


def open_clips(obj: Object, *names: str | None) -> Steps[tuple[Character, list[tuple[ClipSource, Clip]]]]:
    """The character, and its clips of these names, as they are read. None names the selected one."""
    character = character_of(obj)
    return character, (yield from read_clips(character, *map(character.source, names)))


def read_clips(character: Character, *sources: ClipSource) -> Steps[list[tuple[ClipSource, Clip]]]:
    yield from character.load()
    clips = []
    for source in sources:
        clips.append((source, (yield from character.clip(source))))
    return clips


def deliver(request: Request, purpose: Purpose = Purpose.JOB) -> Steps[Result]:
    return commit([(yield from prepare(request, purpose))], purpose)[0]


def earlier_result(request: Request, purpose: Purpose) -> ID | None:
    """The result that the request may write over, or None if it needs a new one."""
    character = request.character

    def find() -> tuple[Any, str, str]:
        link = results.find_link(character.obj, request.key, request.partner)
        result = link and result_of(link)
        mode = editing_mode(result) if isinstance(result, Object) else ""
        return result, mode, results.why_kept(character, result) if result and not mode else ""

    result, mode, reason = guard(f"The result of '{character.obj.name}'", find)
    if mode:
        raise RestrideError(f"'{result.name}' is in {mode}. Leave that mode first.")
    if purpose != Purpose.JOB and (reason or not result):
        raise NeedsNewTakeError(reason or "it was deleted")
    return None if reason else result


def prepare(request: Request, purpose: Purpose = Purpose.JOB) -> Steps[Delivery]:
    """The request's result, made beside all that exists. `commit` then puts it in place."""
    character, setup, scale = request.character, request.setup, request.scale
    draft = purpose == Purpose.DRAFT
    earlier = earlier_result(request, purpose)
    inputs = _guard_inputs(request)
    world_course = yield from read_course(request)
    notes = setup.notes if request.takes_notes else Notes()
    approved, locked_keys = None, None
    if notes.lock:
        approved, locked_keys = yield from notes.lock.read(character, setup.fps)
    spec = yield from _choose(request, world_course, approved, draft=draft)

    # Adjust and perform, at the character's own size. The plan may start before the frames that are kept.
    first = setup.start_frame if spec.first_frame is None else spec.first_frame
    kept = spec.kept or slice(None)
    course = own_course(replace(world_course, first_frame=first - (kept.start or 0)), scale)
    plan = yield from _directed(request, spec.plan, course)
    if not approved:  # `continued` has adjusted all that is not locked
        plan = adjust(with_own_targets(plan, scale), course)
    preview = character.preview(plan, earlier) if draft else None
    solved = preview or (yield from _perform(request, notes, plan, course))
    plan = solved.plan
    faults = troubles(solved[kept], first)
    flaws = [] if draft else review(character.body, solved[kept], first)
    warnings = [note for source, clip in spec.clips for note in (*source.notes, *clip.notes)]
    if setup.lock_feet:
        warnings += _unheld_warnings(solved)
    warnings += [*plan.warnings, *solved.notes, *(each.message for each in (*faults[:MOST_WARNINGS], *flaws))]

    # Look for collisions, at the size that it has in the world.
    outline = Outline.of(footprint_of(plan, course.size), course.size).scaled(scale)
    if scale != 1:
        solved = solved.scaled(scale)
    trail = Trail.of(request.name, solved.plan[kept], first, outline)
    hits = [] if draft else [*_obstacles_hit(setup, world_course, trail), *spec.collisions]
    warnings += [each.cue.message for each in hits]

    # Write, and judge what was written.
    shown = solved if spec.shown_track is None else solved.stood_on(spec.shown_track)
    destination = Destination(
        request.name,
        first,
        earlier,
        live=purpose != Purpose.JOB,
        draft=draft,
        locked=locked_keys,
        scale=scale,
        is_sparse=spec.is_sparse,
    )
    output = yield from character.write(shown, kept, destination)
    if output.moves_object:
        _check_left_behind(request)
    shown, solved = shown[kept], solved[kept]
    quality = as_solved = assess(solved, first)
    if output.soles is not None:
        # A loop in place stands on a treadmill, and its feet are judged against the belt.
        written = replace(shown, soles=output.soles).stood_on(solved.plan.track)
        quality = assess(written, first)
    warnings += [*output.notes, *_slide_warnings(as_solved, quality, scale * world_course.size)]

    last = first + len(shown.plan) - 1
    spans = results.spans_of(spec.plan[kept], first)
    unmet = placed([*plan.unmet, *(each.cue for each in hits)], world_course.path)
    summary = Result(character.obj, first, last, spans, quality, tuple(dict.fromkeys(warnings)), unmet=unmet)
    arrays = {**results.trail_arrays(shown, first), "outline": np.array(outline), **spec.arrays}
    if request.takes_notes:
        arrays |= plan_arrays(solved)
    found = [*(each.trouble for each in hits), *flaws, *faults]
    return Delivery(request, inputs, replace(spec, arrays=arrays), output, summary, found)


def _guard_inputs(request: Request) -> int:
    """The request's checksum. From here on, an edit to what it is made from makes the job fail."""
    obj = request.character.obj
    for each in request.cast:
        each.refresh()
    guard(f"A setting of '{obj.name}'", lambda: session.edit_counts[obj.session_uid])
    return guard(f"Something that '{request.name}' is made from", request.checksum)


def _choose(request: Request, course: Course, approved: Approved | None, *, draft: bool) -> Steps[OutputSpec]:
    """The request's plan. With `approved` motion it chooses only the rest, which is joined on to that."""
    if not approved:
        return (yield from request.choose(course, draft=draft))
    rest = remaining(course, approved)
    spec = yield from request.choose(rest, draft=draft)
    return replace(spec, plan=continued(approved, spec.plan, rest), kept=None)


def _directed(request: Request, plan: Plan, course: Course) -> Steps[Plan]:
    """The plan with the user's holds and layers."""
    character, setup, first = request.character, request.setup, course.first_frame
    holds = read_holds(character, setup.holds, range(first, first + len(plan)))
    return (yield from with_layers(character, setup.layers, replace(plan, holds=holds), first))


def _unheld_warnings(solved: Performance) -> list[str]:
    """One if Lock Feet had nothing to lock, unless the clips glide or fly."""
    needs_no_plants = any(clip.glides or clip.flies for clip in solved.plan.clips)
    if len(solved.contacts) < 2 or solved.contacts.any() or needs_no_plants:
        return []
    lacking = "foot plants" if solved.contacts.shape[1] else "legs"
    return [f"No {lacking} were found, so nothing holds the feet. Set them in the Character panel."]


def _obstacles_hit(setup: Setup, course: Course, trail: Trail) -> list[Collision]:
    obstacles = course.path and read_obstacles(setup.obstacles, setup.frame)
    if not obstacles:
        return []
    return with_obstacles(trail, FloorPlan(obstacles, course.terrain, trail.hips, course.size))


def _perform(request: Request, notes: Notes, plan: Plan, course: Course) -> Steps[Performance]:
    setup, margin = request.setup, request.setup.start_frame - course.first_frame
    has_meshes = notes.no_step and scenery_of(notes.no_step)
    return perform_with_steps(
        request.character.body,
        plan,
        [step._replace(frame=step.frame + margin) for step in notes.steps],
        read_terrain(notes.no_step, setup.frame) if has_meshes else None,
        locked=notes.lock.frames if notes.lock else 0,
        first_frame=course.first_frame,
        lock_feet=setup.lock_feet,
    )


def read_course(request: Request) -> Steps[Course]:
    """The request's path and ground. It loads the body: a crowd's member has that of its original."""
    setup, owner = request.setup, request.cast[0]
    spline = request.followed_curve and read_path(request.followed_curve, setup.frame)
    terrain = setup.ground and read_terrain(setup.ground, setup.frame)
    yield from owner.load()
    body = request.character.body = owner.body
    path = spline and make_path(spline.sampled(), body.size)
    weight = request.character.possible(setup.weight)
    return Course(body.size, setup.fps, setup.start_frame, path, terrain=terrain, weight=weight)


def _check_left_behind(request: Request) -> None:
    """Refuses a curve or a ground that would move along with the character's object."""
    obj, ground = request.character.obj, request.setup.ground
    scenery = scenery_of(ground) if ground else ()
    for each in filter(None, [request.followed_curve, *scenery]):
        if obj in influences([each]):
            raise RestrideError(
                f"'{each.name}' hangs from '{obj.name}', and would travel along with it. Clear its parent, "
                "or key the travel on a bone."
            )


def _slide_warnings(solved: Quality, written: Quality, size: float) -> list[str]:
    if written.slide - solved.slide < NOTICEABLE_SLIDE * size:
        return []
    warning = (
        f"As keyed, the planted feet slide at {written.slide:.3g} units a second. A constraint may hold them "
        "back, or the character or the curve may be too far from the origin for precise keys."
    )
    return [warning]


def commit(deliveries: Sequence[Delivery], purpose: Purpose = Purpose.JOB) -> list[Result]:
    """A job's last step, and the only one that changes what exists. It cannot be cancelled."""
    check_guards()
    shown = [_commit(delivery, purpose) for delivery in deliveries]
    if purpose != Purpose.DRAFT:
        session.invalidate([session.CONTENTS])
    for delivery in deliveries:
        record_of(delivery.output.result).request = _answered(delivery, purpose)
        session.invalidate([delivery.output.result.session_uid])
    return shown


def _answered(delivery: Delivery, purpose: Purpose) -> str:
    """The checksum of the result's inputs as Live will find them: storing a request rounds its numbers."""
    request: Request | None = delivery.request
    if not request.is_watched:
        return ""
    if purpose == Purpose.DRAFT:
        return f"{stamped(delivery.inputs)} draft"
    if purpose == Purpose.JOB:
        obj = request.character.obj
        request = restore(
            type(request), character_of(obj), results.find_link(obj, request.key, request.partner)
        )
    return stamped(request.checksum()) if request else ""


def _commit(delivery: Delivery, purpose: Purpose) -> Result:
    request, spec, result = delivery.request, delivery.spec, delivery.output.result
    character, setup, record = request.character, request.setup, record_of(result)
    delivery.output.commit()
    shown = character.play(result)
    if purpose == Purpose.JOB:
        _store_request(request, result)
    if purpose != Purpose.DRAFT:
        for source, clip in spec.clips:
            request.cast[0].remember(source, clip)
        common = {"fps": setup.fps, "frame": setup.frame}
        if not request.follows_sidebar:
            common["lock_feet"] = setup.lock_feet
        store(record, options=json.dumps(common | request.options))
        store(record, clip=spec.clips[0][0].name, clip_number=spec.clips[0][0].number)
        if spec.finish:
            spec.finish(result)
    results.write_record(character.obj, result, delivery.summary, delivery.troubles, spec.arrays)
    if request.takes_tweaks:
        tweaks.follow_result(shown, result, character.body.size, setup.fps)
    return replace(delivery.summary, object=shown)


def _store_request(request: Request, result: ID) -> None:
    obj, settings, setup = request.character.obj, request.character.settings, request.setup
    link = results.set_result(obj, request.key, request.partner, result, is_take=request.is_take)
    if request.follows_sidebar:
        store(settings, lock_feet=setup.lock_feet)
        set_ground(obj, setup.ground)
        set_obstacles(obj, setup.obstacles)
    else:
        store(link, ground=setup.ground, obstacles=setup.obstacles)
    store(settings, own_start=setup.start_frame, has_start=True)
    if request.takes_notes:
        store_steps(obj, setup.notes.steps)
    request.show_in_sidebar()


def stamped(checksum: int) -> str:
    """The checksum as a result's record holds it."""
    return f"{STAMP} {checksum:08x}"


def restore(kind: type[Request], character: Character, link: Any) -> Request | None:
    """The request of the result that `link` leads to, as the file has it now."""
    options, settings = json.loads(record_of(result_of(link)).options or "{}"), character.settings
    if "lock_feet" in options:
        setup = Setup.of(character, existing_ground(link.ground), options["lock_feet"])
        setup = replace(setup, obstacles=existing_ground(link.obstacles))
    else:
        setup = Setup.of(character, ground_of(character.obj), settings.lock_feet)
    setup = replace(
        setup, fps=_rate_for(character.obj, options.get("fps")), frame=options.get("frame", setup.frame)
    )
    return kind.restore(character, setup, link.partner, options)


def _rate_for(obj: Object, made_at: float | None) -> float:
    """The frame rate to solve at: the one that the result was `made_at`, while a scene of `obj` has it."""
    session.watches(session.CONTENTS)
    scenes = [scene for scene in (bpy.context.scene, *bpy.data.scenes) if not session.is_scratch(scene)]
    rates = [scene_rate(scene) for scene in scenes]
    if len(set(rates)) > 1:
        rates = [rate for scene, rate in zip(scenes, rates, strict=True) if obj in characters(scene)] or rates
    return made_at if made_at in rates else rates[0]
