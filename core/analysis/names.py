"""What a clip's name says about it. It is evidence, to be weighed against the motion."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ..identity import MIRRORED

# Each word for a gait, with how far it is from the plain way of doing it.
GAIT_WORDS = {
    "idle": {"idle": 0.0, "stand": 0.0, "standing": 0.0, "breathing": 0.5},
    "walk": {"walk": 0.0, "walking": 0.0, "stroll": 0.5, "march": 1.0},
    "run": {
        "run": 0.0,
        "running": 0.0,
        "gallop": 0.3,
        "jog": 0.5,
        "jogging": 0.5,
        "canter": 0.5,
        "trot": 0.7,
        "sprint": 1.0,
    },
}
NO_GAIT = re.compile(
    "jump|flip|leap|land|fall|death|dead|die$|dying|attack|hit|hurt|punch|kick|shoot|roll|dodge|slide|swim|"
    "fly|glide|climb|crawl|crouch|sneak|push|sit|lie$|lay$|sleep|dance|eat"
)
FALL_WORDS = {"death", "dead", "die", "dying", "fall", "collapse", "knockdown"}
BEAT_WORDS = re.compile("fly|flap|hover|swim|paddl|tread|danc")
GESTURE_WORDS = re.compile("attack|hit$|hurt|punch|kick|shoot|throw|reload|pick|jump|roll|dodge|death")
FILLERS = {"loop", "cycle", "fwd", "forward", "forwards", "anim", "action", "take", "normal", "inplace"}
VARIANT = re.compile(r"[_ .-]([B-Z]|0*[2-9])$")  # "Walking_B" or "Idle 2"
MOST_EXTRAS, VARIANT_EXTRA = 2.0, 0.3


class NameHint(NamedTuple):
    gait: str  # the one that it names, or ""
    is_other: bool  # it names something that is no gait
    extras: float  # about how many more words it has than the plainest name: "Walk_Tall" has one


def name_hints(names: Sequence[str]) -> list[NameHint]:
    """Words that most of the names share, such as the character's, say nothing."""
    names = [name.removesuffix(MIRRORED) for name in names]
    words = {name: _words(name) for name in names}
    counts = Counter(word for own in words.values() for word in own)
    shared = {word for word, count in counts.items() if count > max(len(words) / 2, 1)}
    unsaid = (shared | FILLERS).difference(*GAIT_WORDS.values())
    return [_hint(words[name] - unsaid, VARIANT_EXTRA * bool(VARIANT.search(name))) for name in names]


def names_a_fall(name: str) -> bool:
    return bool(_words(name) & FALL_WORDS)


def names_a_beat(name: str) -> bool:
    return any(map(BEAT_WORDS.match, _words(name)))


def names_a_gesture(name: str) -> bool:
    return any(map(GESTURE_WORDS.match, _words(name)))


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]{2,}", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _hint(words: set[str], extras: float) -> NameHint:
    gaits = [gait for gait, own in GAIT_WORDS.items() if words & own.keys()]
    is_other = any(NO_GAIT.match(word) for word in words)
    if len(gaits) != 1:
        return NameHint("", is_other, MOST_EXTRAS)
    extras += len(words) - 1 + min(GAIT_WORDS[gaits[0]].get(word, MOST_EXTRAS) for word in words)
    return NameHint(gaits[0], is_other, min(extras, MOST_EXTRAS))


def shared_start(names: Sequence[str]) -> str:
    """The whole words that all of several names start with, and what parts them from the rest."""
    columns = zip(*names, strict=False) if len(set(names)) > 1 else ()
    shared = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, columns))
    found = re.match(r".*[_ .|:-]", shared)
    return found[0] if found and found[0] not in names else ""


def short_names(names: Sequence[str]) -> list[str]:
    """The part of each name that differs from the others: without the words that all start or end with."""
    start = shared_start(names)
    rests = [name.removeprefix(start) for name in names]
    ending = shared_start([rest[::-1] for rest in rests])[::-1]
    return [rest.removesuffix(ending) for rest in rests]
