"""Where the source does something that the target has no motion for."""

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm, wrapped
from ..maths.signals import runs
from ..motion.clip import Track
from ..motion.course import Course
from .costs import MatchQuery
from .database import MotionDatabase
from .gaits import IDLE, RUN, WALK
from .phase import AHEAD, ASIDE, LOWERED

SHORTEST = 0.6  # strides; anything briefer is a change of gait
ASTRAY = 0.5  # body sizes
UNUSED = 1e-3  # of a library: a code with a smaller share has no motion to offer


def shortfalls(
    request: MatchQuery,
    library: MotionDatabase,
    played: Ints,
    ratio: Floats,
    track: Track,
    wanted: Track,
    course: Course,
) -> tuple[str, ...]:
    """`played` is the library's place on each frame, and `ratio` its strides to one of the source's."""
    assert request.gait is not None
    assert request.traits is not None
    gait, own, theirs = library.gait[played], library.traits[played], request.traits
    found, size, first = [], course.size, course.first_frame

    def note(frames: Flags, text: str) -> None:
        shortest = SHORTEST * request.stride / request.times[1]
        spans = [(start, stop) for start, stop in runs(frames) if stop - start >= min(shortest, len(frames))]
        if spans:
            listed = ", ".join(f"{first + start} to {first + stop - 1}" for start, stop in spans[:3])
            found.append(f"On frames {listed}{' and more' * (len(spans) > 3)} {text}.")

    for label, verb in ((WALK, "walks"), (RUN, "runs")):
        if label not in library.gait and request.gait_weight > 0.5:
            note(request.gait == label, f"the source {verb}, and the target has no clip in which it {verb}")
    note(
        library.owner[played] == library.held, "the target holds one pose: it has no clip in which it stands"
    )
    other_way = np.hypot(*(own - theirs)[:, [AHEAD, ASIDE]].T) > 0.9
    note(
        other_way & (gait != IDLE), "the source goes backwards or sideways, and the target has no such steps"
    )
    note(
        theirs[:, LOWERED] - own[:, LOWERED] > 0.2,
        "the source is low down, and the target has no such motion",
    )
    behind = np.abs(wrapped(wanted.yaw - track.yaw))
    note(
        (behind > 1) & (gait == IDLE),
        "the target faces another way than the source: it cannot turn on the spot",
    )
    astray = norm((wanted.position - track.position)[:, :2]) / size
    note(
        astray > ASTRAY,
        f"the target is off the path by up to {astray.max() * size:.3g} units: it has no such step",
    )
    if request.ellipses is not None:
        share = np.bincount(library.code[library.own_lap], minlength=len(request.ellipses))
        foreign = (share < UNUSED * share.sum())[request.code]
        codes = ", ".join(map(str, np.unique(request.code[foreign])))
        note(
            foreign, f"the source is in a part of the manifold where the target has no motion (code {codes})"
        )
    for value in np.unique(ratio[ratio != 1]):
        count = f"{value:g} strides to each" if value > 1 else f"one stride to every {1 / value:g}"
        note(ratio == value, f"the target takes {count} of the source's")
    return tuple(found)
