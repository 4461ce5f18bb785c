"""The version of the stored format, and arrays as custom properties."""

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


def _shapes(group: Any) -> dict[str, list[int]]:
    try:
        return dict(json.loads(group.shapes))
    except (TypeError, ValueError):
        return {}
