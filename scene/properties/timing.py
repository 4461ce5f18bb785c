"""The settings of a shot that are scene frames. They all move with its start frame."""

from .rows import Owner, rows

# The group on the character, its list, and the fields of each row.
SCENE_FRAMES = (
    ("restride", "holds", ("start", "end")),
    ("restride_layers", "looks", ("start", "end")),
    ("restride_layers", "upper_bodies", ("start", "end")),
    ("restride_graph", "markers", ("frame",)),
    ("restride_graph", "pins", ("frame",)),
)


def move_shot(obj: Owner, frames: int) -> None:
    """Make all of them so many frames later. A tweak layer's keys follow when the result is solved."""
    for group, name, fields in SCENE_FRAMES:
        if not obj.is_property_set(group):
            continue
        for row in rows(getattr(getattr(obj, group), name)):
            for field in fields:
                setattr(row, field, getattr(row, field) + frames)
