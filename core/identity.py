"""How a clip is known. It imports nothing heavy, so that the stored settings can use it too."""

from typing import NamedTuple

MIRRORED = " (mirrored)"  # ends the name that users see for a clip's mirror image


class ClipId(NamedTuple):
    """Which of a character's clips. It stays the same when the clip is renamed."""

    number: int = 0  # a mirror image has its original's
    mirrored: bool = False
