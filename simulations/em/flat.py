"""Parameters as one vector, for extrapolation. They are a float, an array, or a tuple of parameters."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from simulations.arrays import Floats

Nested: TypeAlias = float | Floats | tuple["Nested", ...]


def flatten(parameters: Nested) -> Floats:
    if isinstance(parameters, tuple | list):
        return np.concatenate([flatten(part) for part in parameters])
    return np.ravel(parameters)


def shaped_like(model: Nested, flat: Floats) -> Nested:
    if not isinstance(model, tuple | list):
        return flat.reshape(np.shape(model))[()]
    ends = np.cumsum([flatten(part).size for part in model])
    parts = [shaped_like(part, own) for part, own in zip(model, np.split(flat, ends[:-1]), strict=True)]
    make: Callable[[list[Nested]], Nested] = getattr(model, "_make", type(model))  # A named tuple has `_make`.
    return make(parts)
