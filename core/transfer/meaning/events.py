"""Whatever has a moment, such as sitting down or the top of a leap, as an `Event` for the matcher."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...analysis.acts.postures import PostureKind
from ...arrays import Flags, Floats, Ints
from ...maths.signals import runs
from ..costs import FASTEST, SLOWEST, leap_cost
from ..database import MotionDatabase
from ..matching import Event

WAY = 0.9  # the target's strides on each side of a change of posture, which are its way into it
WAY_TRAVEL = 0.25  # the target's sizes: once the source has gone so far, the target must step to keep up
RUN_UP = 0.5  # the target's strides before and after a leap's flight, which belong to the leap
EVENT_RATES = np.array([0.8, 1.0, 1.25])  # times the recorded pace, at which each way or leap is tried
SHORTEST_EVENT = 3  # frames
CHANGES = {PostureKind.STAND: "standing", PostureKind.SIT: "sitting", PostureKind.LIE: "lying"}


def posture_events(
    postures: Ints, gone: Floats, database: MotionDatabase, fps: float
) -> tuple[Ints, list[Event], dict[str, Flags]]:
    """The postures, an event for each change that the target has recorded, and a shortfall for each other.

    Between standing and lying, a target may go by way of sitting, which is then added to the postures.
    `gone` is how far the source has travelled by each frame, in the target's sizes.
    """
    own, postures, reach = database.traits, postures.copy(), round(WAY * database.stride * fps)
    changes = np.flatnonzero((np.diff(own.posture) != 0) & (np.diff(database.owner) == 0)) + 1
    # A way ends where the next begins, such as getting up again.
    owner = database.owner[changes]
    firsts, lasts = _halfway(changes, database.first[owner], database.last[owner])
    places, usable = np.array([firsts, changes, lasts]), database.own_lap[changes] & ~own.reserved[changes]

    def recorded(before: int, after: int) -> Ints:
        return np.flatnonzero(usable & (own.posture[changes - 1] == before) & (own.posture[changes] == after))

    skips_sitting = np.abs(np.diff(postures)) == PostureKind.LIE - PostureKind.STAND
    for frame in np.flatnonzero(skips_sitting) + 1:
        before, after, between = postures[frame - 1], postures[frame], PostureKind.SIT
        by_sitting = len(recorded(before, between)) or len(recorded(between, after))
        if by_sitting and not len(recorded(before, after)):
            postures[max(frame - reach // 2, 1) : min(frame + reach // 2, len(postures) - 1)] = between
    events, shortfalls = [], dict[str, Flags]()
    moments = np.flatnonzero(np.diff(postures)) + 1
    arrivals, departures = (np.searchsorted(gone, gone[moments] + way) for way in (-WAY_TRAVEL, WAY_TRAVEL))
    firsts, lasts = _halfway(
        moments, np.maximum(moments - reach, arrivals), np.minimum(moments + reach, departures)
    )
    for first, frame, last in np.clip([firsts, moments, lasts], 0, len(postures) - 1).T.tolist():
        before, after = PostureKind(postures[frame - 1]), PostureKind(postures[frame])
        if len(ways := recorded(before, after)):
            events.append(_aligned((first, frame, last), places[:, ways], np.zeros(len(ways)), database, fps))
        else:
            text = (
                f"the target has no clip that goes from {CHANGES[before]} to {CHANGES[after]}, so it blends"
            )
            shortfalls.setdefault(text, np.zeros(len(postures), bool))[first : last + 1] = True
    return postures, events, shortfalls


def leap_events(air: Floats, database: MotionDatabase, fps: float) -> tuple[list[Event], dict[str, Flags]]:
    """An event for each of the source's leaps, whose top the target's meets; or else a shortfall."""
    own, margin = database.traits, round(RUN_UP * database.stride * fps)
    flights = [(a, b) for a, b in runs((own.air > 0) & ~own.reserved).tolist() if database.own_lap[a]]
    if not flights:
        text = "the source leaps, and the target has no clip that shows a leap from take-off to landing"
        return [], {text + but_reserved(own.air > 0): maximum_filter1d(air > 0, 2 * margin + 1)}
    tops = np.array([start + _top(own.air[start:stop]) for start, stop in flights])
    owner, heights = database.owner[tops], np.array([own.air[start:stop].max() for start, stop in flights])
    seconds = np.diff(flights)[:, 0] / database.sample_rate[owner]
    # A leap's run-up and landing end at the flights before and after it, such as those of its other laps.
    in_air = np.concatenate([[-1], np.flatnonzero(own.air > 0), [len(own.air)]])
    take_offs, landings = np.searchsorted(in_air, np.transpose(flights))
    earliest = np.maximum(database.first[owner], in_air[take_offs - 1] + 1)
    latest = np.minimum(database.last[owner], in_air[landings] - 1)
    places, events = np.array([earliest, tops, latest]), []
    for start, stop in runs(air > 0).tolist():
        top = start + _top(air[start:stop])
        costs = leap_cost(heights, seconds, air[start:stop].max(), (stop - start) / fps)
        frames = max(start - margin, 0), top, min(stop + margin, len(air) - 1)
        events.append(_aligned(frames, places, costs, database, fps, confined=True))
    return events, {}


def _top(flight: Floats) -> int:
    """The sample at its middle, by its heights. Their greatest may be only a tuck of the feet."""
    return round(float(np.average(np.arange(len(flight)), weights=flight**2)))


def _halfway(moments: Ints, firsts: Ints, lasts: Ints) -> tuple[Ints, Ints]:
    """The spans around rising `moments`, each cut off half way to its neighbours where it reaches them."""
    middles, meet = (moments[1:] + moments[:-1]) // 2, lasts[:-1] > firsts[1:]
    firsts, lasts = firsts.copy(), lasts.copy()
    firsts[1:][meet] = lasts[:-1][meet] = middles[meet]
    return firsts, lasts


def _aligned(
    frames: tuple[int, int, int],
    places: Ints,
    costs: Floats,
    database: MotionDatabase,
    fps: float,
    *,
    confined: bool = False,
) -> Event:
    """An event whose matches each play their moment on the source's.

    `frames` and the (3, matches) `places` are the first, that of the moment, and the last. The event is made
    shorter if no match has so much before and after its moment. If `confined`, no match goes beyond its
    own first and last place.
    """
    (first, frame, last), (earliest, moments, latest) = frames, places
    owner = database.owner[moments]
    step = database.sample_rate[owner] / fps  # places a frame, at the recorded pace
    before = np.minimum((moments - earliest) / step, frame - first).astype(int)
    after = np.minimum((latest - moments) / step, last - frame).astype(int)
    roomiest = (before + after).argmax()
    before, after = int(before[roomiest]), int(after[roomiest])
    starts = moments[:, None] - before * step[:, None] * EVENT_RATES
    rates, costs = np.broadcast_arrays(EVENT_RATES, costs[:, None])
    fits = starts >= database.first[owner, None]
    if confined:
        stops = moments[:, None] + after * step[:, None] * EVENT_RATES
        fits &= (starts > earliest[:, None] - 1) & (stops < latest[:, None] + 1)
    return Event(frame - before, frame + after, starts[fits], rates[fits], costs[fits])


def gesture_events(asked: Flags, answer: Flags, database: MotionDatabase, fps: float) -> list[Event]:
    """Events that play the `answer` from its beginning, as often as fits into each run of `asked` frames."""
    inside = answer & database.own_lap
    edges = np.flatnonzero(np.diff(np.where(inside, database.owner, -1), prepend=-1, append=-1))
    spans = np.array([(start, stop - 1) for start, stop in pairwise(edges) if inside[start]]).reshape(-1, 2)
    if not len(spans):
        return []
    lengths = np.diff(spans)[:, 0] / database.sample_rate[database.owner[spans[:, 0]]] * fps  # in frames
    events = []
    for start, stop in runs(asked).tolist():
        count = max(1, round((stop - 1 - start) / max(float(np.median(lengths)), SHORTEST_EVENT)))
        for first, last in pairwise(np.linspace(start, stop - 1, count + 1).round().astype(int).tolist()):
            # What is too long to play whole plays from its beginning, at its own pace.
            rates = lengths / max(last - first, 1)
            rates = np.where(rates > FASTEST, 1, np.maximum(rates, SLOWEST))
            events.append(Event(first, last, spans[:, 0].astype(float), rates, np.zeros(len(spans))))
    return events


def without_overlaps(events: Sequence[Event], database: MotionDatabase, fps: float) -> list[Event]:
    """In order of time. Two that overlap share the frames between them, and keep their timing."""
    events, kept = sorted(events, key=lambda event: event.start + event.stop), list[Event]()
    for event in events:
        if kept and (earlier := kept[-1]).stop > event.start:
            frame = (max(event.start, earlier.start) + min(event.stop, earlier.stop)) // 2
            skipped = (frame - event.start) / fps * database.sample_rate[database.owner_at(event.starts)]
            kept[-1] = earlier._replace(stop=frame)
            kept.append(event._replace(start=frame, starts=event.starts + event.rates * skipped))
        else:
            kept.append(event)
    return [event for event in kept if event.stop - event.start >= SHORTEST_EVENT]


def but_reserved(places: Flags) -> str:
    """To end a warning that the target lacks something, if it has that at these `places` after all."""
    return ", except in a fall or under a label of its own, which needs a pair" if places.any() else ""
