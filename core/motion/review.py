"""What an animator would reject in a performance, with its likely cause and the control that mends it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..maths.rotations import dot, norm
from ..maths.sampling import scattered
from ..maths.signals import rate_of
from .body import Body, Performance
from .clip import Clip
from .quality import Trouble

CHECKED_FRAMES = 400  # of a longer result's skin
# Heights are shares of the body's height or, for a long body, of `LONG_BODY` times its length.
LONG_BODY = 0.6
DEEPEST, HIGHEST_HOVER, ON_THE_FLOOR = 0.025, 0.025, 0.02
LOWEST_FLIGHT = 0.005
INSIDE = 0.04  # how much higher a bare joint is than its sole
DOWN_PERCENTILE = 10  # of the heights of the lowest point: where it is while the body is not in flight
MOST_SKATING = 0.09  # of the speed of travel
GOING = 0.05  # body sizes a second
MOST_LOST_HEIGHT = 0.1  # of that of the clips' points
MOST_POP = 2.0  # times the clips' own greatest acceleration
LEAST_POP = 2.0  # body sizes per square second: less is not seen
LAME = 0.5  # of its twin's stroke: a shorter one is no step
UNEVEN = 0.15  # body sizes between the heights at which two feet stand

SINKS = (
    "The body is {value:.3g} units under the floor at frame {frame}. A leg may have been missed, or the clip "
    "itself goes through its floor: check Legs, and the clip's Floor."
)
HOVERS = "The body hovers {value:.3g} units above the floor. Set the clip's Floor to where its soles are."
SKATES = (
    "The feet skate at {value:.0%} of the body's speed, most at frame {frame}. Plants or legs may have been "
    "missed: check Legs, the clip's Plants, and Lock Feet."
)
CROUCHES = (
    "The body crouches by {value:.0%} of its height to reach its plants. Shorten the clip's Plants, or lower "
    "the Speed."
)
POPS = (
    "The pose pops at frame {frame}, {value:.1f} times as sharply as anywhere in the clips. Ease the curve "
    "there, or shorten the clip's Plants."
)
TREADS_AIR = (
    "One foot stands {value:.3g} units higher than another, as at frame {frame}, so the body limps. The clip "
    "does so too: mend its keys or, if that is no foot, remove it from Legs."
)
LIMPS = "Foot {value} hardly steps in the clip, so the body limps. If it is no foot, remove it from Legs."


class _Finding(NamedTuple):
    wording: str
    frame: int  # the plan's, where it is worst
    value: float
    excess: float  # how many times its limit the fault is


def review(body: Body, performance: Performance, first_frame: int) -> list[Trouble]:
    """At most one trouble of each kind."""
    if len(performance.plan) < 3:
        return []
    findings = [
        *_of_the_skin(body, performance),
        *_of_the_poses(body, performance),
        *_of_the_strokes(performance),
        *_of_the_plants(performance),
    ]
    found = []
    for each in findings:
        if each.excess > 1:
            frame = first_frame + int(each.frame)
            message = each.wording.format(value=each.value, frame=frame)
            found.append(Trouble(frame, frame, frame, message, each.excess))
    return found


def _of_the_skin(body: Body, performance: Performance) -> Iterator[_Finding]:
    plan = performance.plan
    frames = scattered(len(plan) - 1, CHECKED_FRAMES)
    skin, later = (plan.track[at].to_world(body.skin(performance, at)) for at in (frames, frames + 1))
    extent = np.median(np.ptp(plan.track[frames].to_local(skin), axis=1), axis=0)
    height = float(max(extent[2], LONG_BODY * extent[:2].max(), body.size))
    offsets = skin - plan.track.position[frames, None]
    above = (offsets[..., 2] - dot(plan.slope[frames, None], offsets[..., :2])) / height
    lowest = above.min(axis=1)
    if plan.terrain:
        points = skin[np.arange(len(frames)), above.argmin(axis=1)]
        lowest = np.nan_to_num(points[:, 2] - plan.terrain.heights(points, body.size)) / height
    yield _Finding(SINKS, frames[lowest.argmin()], -lowest.min() * height, -lowest.min() / DEEPEST)
    if not performance.contacts.any() or any(clip.flies for clip in plan.clips):
        return
    hover = float(np.percentile(lowest, DOWN_PERCENTILE))
    inside = 0 if body.has_skin else INSIDE
    yield _Finding(HOVERS, len(plan) // 2, hover * height, hover / (HIGHEST_HOVER + inside))
    # While the body is down and going somewhere, some part of it that is on the floor must stand still.
    speed = norm(rate_of(plan.track.position[:, :2], plan.fps))[frames]
    touching = above < above.min(axis=1, keepdims=True) + ON_THE_FLOOR + inside
    slowest = np.where(touching, norm((later - skin)[..., :2]) * plan.fps, np.inf).min(axis=1)
    rise = (later - skin)[np.arange(len(frames)), above.argmin(axis=1), 2] / height
    # A foot that is lifting off may well move, and so may both in a low flight between two plants.
    is_planted = (performance.contacts[frames] & performance.contacts[frames + 1]).any(axis=1)
    down = lowest + np.maximum(rise, 0) < hover + np.where(is_planted, ON_THE_FLOOR, LOWEST_FLIGHT)
    if down.any() and np.median(speed[down]) > GOING * body.size and plan.bending:
        share = float(slowest[down].mean() / speed[down].mean())
        yield _Finding(SKATES, frames[np.where(down, slowest, 0).argmax()], share, share / MOST_SKATING)


def _of_the_poses(body: Body, performance: Performance) -> Iterator[_Finding]:
    plan, points = performance.plan, body.posed_points(performance)
    unsolved = plan.mixed(lambda clip, rows: clip.sample(body.points(clip)[..., 2].mean(axis=1), rows))
    lost = (unsolved - points[..., 2].mean(axis=1)) / (abs(unsolved.mean()) + 1e-30)
    yield _Finding(CROUCHES, int(lost.argmax()), float(lost.mean()), float(lost.mean()) / MOST_LOST_HEIGHT)
    if not plan.bending or plan.holds:  # a join or a reach may well be sharper than its clips
        return
    pops = _accelerations(plan.track.to_world(points), plan.fps)
    usual = max(_greatest_acceleration(body, clip, plan.fps) for clip in plan.clips)
    times = pops.max() / max(usual, LEAST_POP * body.size / MOST_POP)
    yield _Finding(POPS, int(pops.argmax()) + 1, times, times / MOST_POP)


def _of_the_strokes(performance: Performance) -> Iterator[_Finding]:
    """A foot of a clip on a treadmill that swings far less than the other of its pair."""
    plan, contacts = performance.plan, performance.contacts
    if contacts.shape[1] % 2 or not contacts.any() or not all(clip.on_treadmill for clip in plan.clips):
        return
    feet = plan.mixed(lambda clip, rows: clip.sample(clip.feet, rows))[..., :2]
    strokes = norm(np.ptp(feet, axis=0)) + 1e-30
    pairs = np.argsort(feet[..., 0].mean(axis=0)).reshape(-1, 2)  # from back to front
    shares = strokes[pairs] / strokes[pairs].max(axis=1, keepdims=True)
    yield _Finding(LIMPS, len(plan) // 2, int(pairs.flat[shares.argmin()]), LAME / shares.min())


def _of_the_plants(performance: Performance) -> Iterator[_Finding]:
    """A foot that stands well above another. Foot locking sets one down only from a little way up."""
    plan, contacts = performance.plan, performance.contacts
    if plan.terrain or plan.holds or not contacts.any():
        return
    offsets = performance.soles - plan.track.position[:, None, None]
    above = (offsets[..., 2] - dot(plan.slope[:, None, None], offsets[..., :2])).min(axis=2)
    usual = [np.median(own[down]) for own, down in zip(above.T, contacts.T, strict=True) if down.any()]
    gap = float(np.ptp(usual))
    frame = int(np.where(contacts, above, -np.inf).max(axis=1).argmax())
    yield _Finding(TREADS_AIR, frame, gap, gap / (UNEVEN * performance.size))


def _accelerations(points: Floats, fps: float) -> Floats:
    """(frames - 2,): the greatest of any of (frames, points, 3), against their middle."""
    return norm(np.diff(points - points.mean(axis=1, keepdims=True), 2, axis=0)).max(axis=1) * fps**2


def _greatest_acceleration(body: Body, clip: Clip, fps: float) -> float:
    def measure() -> float:
        rows = np.arange(0, clip.last + 1e-6, clip.fps / fps)
        points = clip.track_at(rows).to_world(clip.sample(body.points(clip), rows))
        return float(_accelerations(points, fps).max()) if len(rows) > 2 else 0.0

    return clip.remembered(("greatest acceleration", fps), measure)
