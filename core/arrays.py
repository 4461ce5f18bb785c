"""Names for array types. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Places = NDArray[np.complexfloating[Any, Any]]  # on the floor, as X + iY
Numbers = Floats | Ints | Flags
