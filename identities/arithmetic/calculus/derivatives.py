"""`derivative`, by running a function on numbers that carry a slope."""

import itertools
from collections.abc import Callable
from typing import overload

import numpy as np

from identities.annotations import Array, Numbers, Scalar
from identities.arithmetic.arrays import as_exact, entries, wrap
from identities.arithmetic.numbers import ONE, Complex, Dual, Undefined
from identities.errors import StatementError

_ranks = itertools.count(Complex.rank + 1)


@overload
def derivative(f: Callable[[Scalar], Numbers], x: Scalar) -> Scalar: ...
@overload
def derivative(f: Callable[[Array], Numbers], x: Array) -> Array: ...
def derivative(f: Callable[..., Numbers], x: Scalar | Array) -> object:
    """The derivative of the scalar-valued `f` at `x`; for an array, the gradient, in the shape of `x`.

    It is exact: the chain rule is applied to each operation of `f`. Calls can be nested.
    """
    point = entries(x)
    gradient = np.empty(point.shape, dtype=object)
    for index in np.ndindex(point.shape):
        moved = point.copy()
        moved[index] = along = Dual(point.item(index), ONE, next(_ranks))
        value = as_exact(f(wrap(moved)))
        if value.ndim:
            raise StatementError(
                f"derivative(f, x) needs a scalar-valued f, but f returned the shape {value.shape}: "
                "differentiate one entry at a time."
            )
        gradient[index] = value if type(value) is Undefined else along.split(value)[1]
    return wrap(gradient)
