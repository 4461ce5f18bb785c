"""What the source's motion means, put in terms of what the target can do.

A posture is answered with the target's own, a leap with a leap, and a paired behaviour with its partner.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_propagation, maximum_filter1d

from ...analysis.acts.beats import BEAT
from ...analysis.acts.leaps import LEAP
from ...analysis.acts.postures import LIE, SIT, PostureKind
from ...analysis.gaits import GAITS
from ...arrays import Flags, Floats, Ints
from ...maths.sampling import spread
from ...maths.signals import runs
from ..database import MotionDatabase
from ..matching import Event
from ..phase import PhaseTrack, Traits
from ..repertoire import Repertoire
from ..sampling import at_rows
from .events import RUN_UP, but_reserved, gesture_events, leap_events, posture_events, without_overlaps

RESTLESS = "restless"
POSTURES = {SIT: PostureKind.SIT, LIE: PostureKind.LIE}
DETECTED = (*GAITS, *POSTURES, LEAP, BEAT, RESTLESS)  # the behaviours that need no label
LOW_TRIP = 2.0  # body sizes. Less travel while sitting or lying is part of getting down or up
LONGEST_HALT = 0.4  # seconds between two pulls of a crawl
SHORTEST_UNREST = 1.0  # strides
SETTLING = 0.5  # strides around a trip or a change of posture, in which every body is restless
MOST_STARTS = 200  # places of each posture or pair that are tried for a period at rest
VERBS = {PostureKind.STAND: "stands", PostureKind.SIT: "sits or crouches", PostureKind.LIE: "lies"}


class Pair(NamedTuple):
    """Where the source does one behaviour, the target does the other. Each may be a clip's name."""

    source: str
    target: str


@dataclass(frozen=True, eq=False)
class Meaning:
    wanted: Traits  # (frames,), with only the postures and the restlessness that the target has
    events: list[Event]
    in_event: Flags  # (frames,)
    pair: Ints  # (frames,): the row of `answers` that is asked for; 0 for none
    answers: Flags  # (1 + pairs, places)
    busy: Flags  # (places,): restless on the spot for some time
    starts: Ints  # places that do what is wanted, however rare they are
    shortfalls: dict[str, Flags]  # what the target lacks, and on which frames


def behaviours_of(repertoire: Repertoire) -> list[str]:
    """The names that a pair may use."""
    return list(
        dict.fromkeys([*DETECTED, *(name for own in repertoire.styles.values() for name in own.named)])
    )


def read_meaning(
    source: PhaseTrack,
    named: dict[str, Flags],
    samples: Ints,
    target: Repertoire,
    database: MotionDatabase,
    pairs: Sequence[Pair],
    fps: float,
    stride: float,
) -> Meaning:
    """What the target is to do on each frame, given the source's sample there.

    `named` is from the source's `ClipStyle`, and `stride` is the source's, in seconds.
    """
    wanted, own, shortfalls = source.traits[samples], database.traits, dict[str, Flags]()
    wanted = replace(wanted, restless=_lasting_unrest(wanted, stride * fps))
    pair, answers, gestures = np.zeros(len(samples), int), [np.zeros(len(own.going), bool)], list[Event]()
    postures = wanted.posture.copy()
    for theirs, ours in pairs:  # a later one wins
        if theirs in named:
            asks = at_rows(source.clip, named[theirs], source.rows[samples])
        else:
            asks = _doing(wanted, theirs, stride * fps)
        answer = _places_doing(target, database, ours)
        possible = np.where(wanted.going, (answer & own.going).any(), (answer & ~own.going).any())
        if theirs == LEAP or ours == LEAP:
            possible[:] = answer.any()
        why = _unanswered(theirs, ours, own.going[answer])
        shortfalls[why] = _lasting(asks & ~possible, SETTLING * stride * fps)
        asks = asks & possible
        postures[asks] = POSTURES.get(ours, np.bincount(own.posture[answer], minlength=1).argmax())
        pair[asks] = len(answers)
        answers.append(answer)
    # A beat keeps time if its answer has one too.
    beating = wanted.beating & (np.array(answers) & own.beating).any(axis=1)[pair]
    for number, (theirs, ours) in enumerate(pairs, 1):
        if ours not in DETECTED or ours == LEAP:
            once = ~(wanted.going | beating) | (LEAP in (theirs, ours))
            gestures += gesture_events((pair == number) & once, answers[number], database, fps)

    postures, lacking = _possible_postures(replace(wanted, posture=postures), pair > 0, database, fps)
    postures, changes, blends = posture_events(postures, np.cumsum(wanted.speed) / fps, database, fps)
    leaps, grounded = leap_events(np.where(pair == 0, wanted.air, 0), database, fps)
    events = without_overlaps([*leaps, *gestures, *changes], database, fps)
    in_event = np.zeros(len(samples), bool)
    for event in events:
        in_event[event.start : event.stop + 1] = True

    unpaired_beats = wanted.beating & (pair == 0)
    beating |= unpaired_beats & np.isin(postures, own.posture[own.beating & ~own.reserved])
    no_beat = "the source has a beat, and the target has no such motion to keep time with"
    shortfalls[no_beat] = unpaired_beats & ~beating
    restless, calm = wanted.restless & (pair == 0) & ~beating, np.zeros(len(samples), bool)
    wanted_places = answers[1:]
    busy = _lasting_unrest(own, database.stride * database.usual_sample_rate()) & ~own.reserved
    for posture in np.unique(postures):
        in_posture = own.posture == posture
        wanted_places += [in_posture, busy & in_posture]
        if not (busy & in_posture).any():
            calm |= postures == posture
    shortfalls |= {**lacking, **blends, **grounded}
    unanswered = "the source is restless, and the target has no such motion, so it keeps still"
    shortfalls[unanswered] = restless & calm
    found = [np.flatnonzero(places & database.own_lap) for places in wanted_places]
    starts = np.concatenate([places[spread(len(places), MOST_STARTS)] for places in found if len(places)])
    wanted = replace(wanted, posture=postures, restless=restless & ~calm, beating=beating)
    return Meaning(wanted, events, in_event, pair, np.array(answers), busy, starts, shortfalls)


def _unanswered(theirs: str, ours: str, going: Flags) -> str:
    """Why a pair may not apply, given whether the target is going in each sample of its behaviour."""
    if not len(going):
        return f"the source does '{theirs}', and the target has no '{ours}' to answer with"
    if going.any():
        return f"the source does '{theirs}' on the spot, and the target does '{ours}' only on the move"
    return f"the source does '{theirs}' on the move, and the target does '{ours}' only on the spot"


def _lasting_unrest(traits: Traits, stride: float) -> Flags:
    """Restless on the spot for some time, and not just as it settles. `stride` is in samples."""
    changing = traits.going | (traits.air > 0) | (np.diff(traits.posture, prepend=traits.posture[0]) != 0)
    settling = maximum_filter1d(changing, 2 * round(SETTLING * stride) + 1)
    return _lasting(traits.restless & ~settling, SHORTEST_UNREST * stride)


def _lasting(flags: Flags, shortest: float) -> Flags:
    """Only the runs of so many samples, or one that fills the whole array."""
    flags = flags.copy()
    for start, stop in runs(flags):
        flags[start:stop] = stop - start >= min(shortest, len(flags))
    return flags


def _doing(traits: Traits, name: str, stride: float) -> Flags:
    """Where these traits show one of `DETECTED`; nowhere for another name. `stride` is in samples."""
    if name in GAITS:
        return np.equal(traits.gait, GAITS.index(name))
    if name in POSTURES:
        return np.equal(traits.posture, POSTURES[name])
    if name == BEAT:
        return traits.beating
    if name == LEAP:
        return maximum_filter1d(traits.air > 0, 2 * round(RUN_UP * stride) + 1)
    if name == RESTLESS:
        return _lasting_unrest(traits, stride)
    return np.zeros(len(traits.going), bool)


def _places_doing(target: Repertoire, database: MotionDatabase, name: str) -> Flags:
    """(places,): where the target does the behaviour of this name."""
    if name in DETECTED:
        stride = database.stride * database.usual_sample_rate()
        return _doing(database.traits, name, stride) & ~database.traits.reserved
    samples = [np.zeros(len(each.phase), bool) for each in database.phase_tracks]
    for index, (style, track) in enumerate(zip(target.styles.values(), database.phase_tracks, strict=False)):
        if name in style.named:
            samples[index] = at_rows(track.clip, style.named[name], track.rows)
    return np.concatenate(samples)[database.sample]


def _possible_postures(
    wanted: Traits, paired: Flags, database: MotionDatabase, fps: float
) -> tuple[Ints, dict[str, Flags]]:
    """(frames,): the target's nearest posture to each wanted one; and a shortfall where they differ."""
    own, postures, shortfalls = database.traits, wanted.posture.copy(), dict[str, Flags]()
    own_rate = database.usual_sample_rate()
    for posture in (PostureKind.LIE, PostureKind.SIT):
        has, higher = (own.posture == posture) & ~own.reserved, posture - 1
        travels = _trips((postures == posture) & wanted.going, wanted.speed, fps) & ~paired
        if not _trips(has & own.going, own.speed, own_rate).any():
            text = "the source travels low down, and the target has no clip in which it goes so low"
            shortfalls[text] = shortfalls.get(text, False) | travels
            postures[travels] = higher
        if not has.any():
            rests = (postures == posture) & ~paired & ~travels
            text = f"the source is low down, and the target has no clip in which it {VERBS[posture]}"
            shortfalls[text + but_reserved(own.posture == posture)] = rests & (wanted.posture == posture)
            postures[rests] = higher
    return postures, shortfalls


def _trips(going: Flags, speed: Floats, rate: float) -> Flags:
    """The runs that cover `LOW_TRIP` or fill the whole array, with their halts. `rate` is per second."""
    going, steps = going.copy(), speed / rate
    for start, stop in runs(~going):
        going[start:stop] = start > 0 and stop < len(going) and stop - start < LONGEST_HALT * rate
    for start, stop in runs(going):
        going[start:stop] = steps[start:stop].sum() >= LOW_TRIP or stop - start == len(going)
    return going


def shifting(source: PhaseTrack) -> Flags:
    """(samples,): where the hips move only because the body gets down or up, stirs while down, or beats."""
    traits = source.traits
    low, trips = traits.posture != PostureKind.STAND, _trips(traits.going, traits.speed, source.sample_rate)
    return binary_propagation(low & ~trips, mask=traits.going & ~trips) | traits.beating
