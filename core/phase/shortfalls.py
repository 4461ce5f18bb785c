"""Where the source does something that the target has no motion for."""

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..clip import Track
from ..rotations import norm, wrapped
from ..signals import runs
from .costs import Request
from .escort import Escorted
from .gaits import IDLE, RUN, WALK
from .library import Library
from .rhythm import AHEAD, ASIDE, LOWERED

SHORTEST = 0.6  # strides; anything briefer is a change of gait
NOTICEABLE_STRETCH = 1.5
ASTRAY = 0.5  # body sizes
UNUSED = 1e-3  # of a library: a code with a smaller share has no motion to offer


def shortfalls(
    request: Request,
    library: Library,
    played: Ints,
    ratio: Floats,
    done: Escorted,
    wanted: Track,
    size: float,
    first: int,
) -> tuple[str, ...]:
    """`played` is the library's place on each frame, and `ratio` its strides to one of the source's."""
    assert request.gait is not None
    assert request.traits is not None
    gait, own, theirs = library.gait[played], library.traits[played], request.traits
    found = []

    def note(frames: Flags, text: str, strides: float = SHORTEST) -> None:
        shortest = strides * request.stride / request.times[1]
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
    behind = np.abs(wrapped(wanted.yaw - done.plan.track.yaw))
    note(
        (behind > 1) & (gait == IDLE),
        "the target faces another way than the source: it cannot turn on the spot",
    )
    astray = norm((wanted.position - done.plan.track.position)[:, :2]) / size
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
    for frames in (done.stretch > NOTICEABLE_STRETCH, done.stretch < 1 / NOTICEABLE_STRETCH):
        if frames.any():
            note(
                frames,
                f"the target's strides are {np.median(done.stretch[frames]):.0%} of their recorded length",
                strides=1.5,  # the first and the last step of a walk are short anyway
            )
    return tuple(found)
