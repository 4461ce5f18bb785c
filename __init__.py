"""Restride: draw where a character goes, and it goes there.

Blender is imported only on registering, so that `restride.core` works in plain Python.
"""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
