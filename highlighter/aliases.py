"""The names of types that all four packages use."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Progress = Callable[[list[Any]], Iterable[Any]]  # Wraps long work in a bar. `iter` shows none.
