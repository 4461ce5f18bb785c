"""New motion after locked frames: the course that is left, and the join of the two plans."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..maths.polyline import Path, floor_distances, path_through
from ..maths.rotations import norm, unit, wrapped
from ..maths.signals import fade, smoothstep
from ..motion.approved import ON_PATH, PLAIN, YAW, Approved, filled_values, shaped
from ..motion.course import Course, Onset
from ..motion.cues import UnmetCue
from ..motion.plan import Plan
from .pipeline import adjust

# Lengths are in body sizes.
SAME_LAP = 0.05  # of a difference in the distance gone, which counts like a gap in finding the path again
AT_THE_END = 0.25  # a rest of the path that is shorter holds no step
MERGING, GAP_MERGING = 1.5, 5.0  # the travel that closes a gap: this, and so many times the gap
UNDER_WAY = 0.4  # a second: a slower body may set off in any direction
SETTLING = 0.12  # seconds; any other difference has all but gone after four times this
POSE_BLEND = 0.3  # seconds, if the new motion starts in another pose
SAME_FRAME = 0.05  # of a clip's own frames
# Of the columns of a track in `filled_values`: X, Y and yaw, and X and Y on the path.
OVER_THE_FLOOR = np.array([1, 1, 0, 1, 0, 0, 1, 1, 0])


def remaining(course: Course, approved: Approved) -> Course:
    """The course from the join on. It has no `onset` if the path ends there."""
    plan, join, whole = approved.plan, approved.join, course.path
    rest, share = None, 0.0
    if whole:
        gone = filled_values(plan[: join + 1])["track"][:, ON_PATH]
        gaps = norm(whole.points - gone[-1]) + SAME_LAP * np.abs(whole.along - floor_distances(gone)[-1])
        nearest = whole.along[gaps.argmin(), None]
        beyond = whole.direction(nearest)[0] @ (gone[-1] - whole.at(nearest)[0])[:2]
        start = max(float(nearest[0] + beyond), 0)
        if whole.length - start < AT_THE_END * course.size:
            return course
        rest, share = _rest_of(whole, start, gone[-2:], course), start / whole.length
    side = 1 if plan.weight[join] > 0.5 else 0
    clip, row = plan.clips[plan.clip[join, side]], float(plan.row[join, side])
    assert plan.staying is not None
    onset = Onset(clip, row, share, whole, plan.track[: join + 1], plan.staying[: join + 1])
    return replace(course, path=rest, first_frame=course.first_frame + join, onset=onset)


def _rest_of(whole: Path, start: float, last_step: Floats, course: Course) -> Path:
    """The path from a distance on. It leads on from the (2, 3) `last_step`, wherever the curve is now."""
    along = np.linspace(0, whole.length - start, max(round((whole.length - start) / whole.spacing), 2) + 1)
    points = whole.at(start + along)
    gap, step = last_step[-1] - points[0], (last_step[-1] - last_step[0])[:2]
    reach = min(MERGING * course.size + GAP_MERGING * float(norm(gap)), along[-1])
    share = np.minimum(along / reach, 1)[:, None]
    points += gap * (1 - smoothstep(share))
    if norm(step) * course.fps > UNDER_WAY * course.size:
        points[:, :2] += (unit(step) - whole.direction(np.array([start]))) * reach * share * (1 - share) ** 2
    return path_through(points)


def continued(approved: Approved, chosen: Plan, course: Course) -> Plan:
    """The whole plan, adjusted: the approved one up to its join, and then what was chosen for `remaining`."""
    old, join = approved.plan, approved.join
    if course.onset is None:
        return _as_far_as_it_goes(approved, course)
    if chosen.bending is None:
        chosen = replace(chosen, track=chosen.track.started_at(old.track.position[join], old.track.yaw[join]))
    new = _blended_in(old, join, adjust(chosen, course))
    before, after = (
        {name: getattr(plan, name) for name in PLAIN} | filled_values(plan) for plan in (old, new)
    )
    shared = min(2, len(new), len(old) - join)  # frames that both plans have: two give a gap its speed
    gaps = {name: before[name][join : join + shared] - after[name][:shared] for name in before}
    for name in ("lift", "slope", "stride", "stairs", "stepping", "posture"):
        after[name] = after[name] + _dying(gaps[name], new)
    whole_turns = gaps["track"][0, YAW] - wrapped(gaps["track"][0, YAW])
    after["track"][:, YAW] += whole_turns
    gaps["track"][:, YAW] -= whole_turns
    # Planted feet cannot follow, so a gap in place or facing closes only while the body travels.
    lasting = gaps["track"][0] * OVER_THE_FLOOR
    reach = MERGING * course.size + GAP_MERGING * float(norm(lasting[:2]))
    closing = 1 - smoothstep(floor_distances(after["track"][:, ON_PATH]) / reach)
    offsets = lasting * closing[:, None] + _dying(gaps["track"] - lasting, new)
    after["track"] += offsets
    after["turn"] = after["turn"] + gaps["turn"][0] + offsets[:, YAW] - offsets[0, YAW]

    values = {name: np.concatenate([before[name][:join], after[name]]) for name in before}
    assert old.landings is not None
    free_feet = np.full((len(new) - 1, *old.landings.shape[1:]), np.nan)
    joined = shaped(values, values["stride"], values["turn"])
    joined.update({name: values[name] for name in PLAIN})
    return replace(
        new,
        clips=old.clips + new.clips,
        clip=np.vstack([old.clip[:join], new.clip + len(old.clips)]),
        row=np.vstack([old.row[:join], new.row]),
        piece=np.append(old.piece[:join], new.piece + old.piece[join] + 1),
        pinned=np.append(old.pinned[: join + 1], new.pinned[1:]),
        landings=np.vstack([old.landings[: join + 1], free_feet]),
        **joined,
    ).compacted()


def _as_far_as_it_goes(approved: Approved, course: Course) -> Plan:
    """The approved plan alone, for a path that ends at the join or before it."""
    assert course.path
    plan, end = replace(approved.plan, terrain=course.terrain), course.path.points[-1]
    if norm((filled_values(plan)["track"][-1, ON_PATH] - end)[:2]) < 2 * AT_THE_END * course.size:
        return plan
    message = (
        "The curve ends before the locked frames do, so the motion ends with them. Lengthen it, or unlock."
    )
    return plan[: max(approved.join + 1, approved.frames)].missing(
        UnmetCue("LOCK", message, place=tuple(end.tolist()))
    )


def _dying(gaps: Floats, plan: Plan) -> Floats:
    """(frames, ...): an offset that starts with these one or two gaps, at their speed, and dies away."""
    values = np.zeros((len(plan), gaps[0].size))
    values[: len(gaps)] = gaps.reshape(len(gaps), -1)
    return fade(values, np.arange(len(plan)) < len(gaps), SETTLING * plan.fps).reshape(-1, *gaps.shape[1:])


def _blended_in(old: Plan, join: int, new: Plan) -> Plan:
    """The new plan, with the old one's clip playing on into it unless it starts in the very same pose."""
    clip, row, first = old.clips[old.clip[join, 0]], old.row[join, 0], new.clips[new.clip[0, 0]]
    if clip.id == first.id and abs(clip.frame_at(row) - first.frame_at(new.row[0, 0])) < SAME_FRAME:
        return new
    next_blend = int(np.append(new.weight > 0, True).argmax())  # the plan's end, if it has none
    count = min(round(POSE_BLEND * new.fps), next_blend)
    index, rows, weight, piece = new.clip.copy(), new.row.copy(), new.weight.copy(), new.piece + 1
    index[:count, 0], rows[:count, 0] = len(new.clips), row + np.arange(count) * clip.fps / new.fps
    weight[:count], piece[:count] = smoothstep(np.arange(count) / max(count, 1)), 0
    return replace(new, clips=(*new.clips, clip), clip=index, row=rows, weight=weight, piece=piece)
