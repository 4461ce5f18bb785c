"""The one exception that users are meant to see."""


class RestrideError(Exception):
    """A refusal. The message names the bone, clip, frame or file, and the way out."""
