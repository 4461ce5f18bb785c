"""The version of the stored format, and arrays as custom properties."""

import base64
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT = 2


def write_arrays(group: Any, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Each is flat, under its own name. The group's `shapes` lists them all, as JSON."""
    # Copies, since one may be a view of the very property that it replaces.
    copies = {name: _as_stored(np.asarray(values)) for name, values in arrays.items()}
    for name in _shapes(group).keys() | copies.keys():
        group.pop(name, None)  # Blender 5.2 corrupts memory if an array is assigned over with another length
    for name, values in copies.items():
        if values.size:
            group[name] = values.ravel()
    shapes = json.dumps({name: values.shape for name, values in copies.items()})
    if group.shapes != shapes:
        group.shapes = shapes


def _as_stored(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.int32 if values.dtype.kind == "i" else np.float32)


def read_arrays(group: Any) -> dict[str, NDArray[Any]]:
    """Empty if there are none, or if they are damaged."""
    try:
        arrays = {
            name: np.array(group.get(name, ())).reshape(shape) for name, shape in _shapes(group).items()
        }
        return arrays if all(np.isfinite(each).all() for each in arrays.values()) else {}
    except (TypeError, ValueError):
        return {}


def arrays_as_text(group: Any) -> str:
    """The group's arrays in Base64. A library override saves text, and drops a group's custom properties."""
    flat = np.concatenate([[], *(each.ravel() for each in read_arrays(group).values())])
    return base64.b64encode(flat.astype("<f4").tobytes()).decode()


def arrays_from_text(group: Any, text: str) -> dict[str, NDArray[Any]]:
    """`read_arrays`, from what `arrays_as_text` gave. They are all floats."""
    try:
        shapes, flat = _shapes(group), np.frombuffer(base64.b64decode(text), "<f4").copy()
        parts = np.split(flat, np.cumsum([np.prod(shape, dtype=int) for shape in shapes.values()])[:-1])
        arrays = {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}
        return arrays if np.isfinite(flat).all() else {}
    except (TypeError, ValueError):
        return {}


def _shapes(group: Any) -> dict[str, list[int]]:
    try:
        return dict(json.loads(group.shapes))
    except (TypeError, ValueError):
        return {}
