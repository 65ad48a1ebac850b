"""`derivative`, by running a function on numbers that carry a slope."""

import itertools
from collections.abc import Callable
from typing import overload

import numpy as np

from identities.annotations import Array, Numbers, RealNumber, Scalar
from identities.arithmetic.arrays import entries, wrap
from identities.arithmetic.numbers import ONE, Complex, Dual, Undefined

_ranks = itertools.count(Complex.rank + 1)


@overload
def derivative(f: Callable[[Scalar], RealNumber | complex], x: Scalar) -> Scalar: ...  # type: ignore[overload-overlap]
@overload
def derivative(f: Callable[[Scalar], Numbers], x: Scalar) -> Array: ...
@overload
def derivative(f: Callable[[Array], Numbers], x: Array) -> Array: ...
def derivative(f: Callable[..., Numbers], x: Scalar | Array) -> object:
    """The derivative of `f` at `x`: a gradient if `x` is an array, and a Jacobian if `f` returns one too.

    It is exact, since the chain rule is applied to each operation of `f`. Calls can be nested.

    Args:
        f: A function that returns a number or an array.
        x: A number or an array. The result has the shape of `f(x)`, followed by that of `x`.

    Example:
        >>> @claim(a=matrix(2, 3), x=vector(3))
        ... def jacobian_of_a_linear_map(a, x):
        ...     return equal(derivative(lambda v: a @ v, x), a)
    """
    point = entries(x)
    slopes = []
    for index in np.ndindex(point.shape):
        moved = point.copy()
        moved[index] = along = Dual(point.item(index), ONE, next(_ranks))
        value = entries(f(wrap(moved)))
        slopes.append([y if type(y) is Undefined else along.split(y)[1] for y in value.flat])
    shape = value.shape if slopes else entries(f(wrap(point))).shape
    return wrap(np.array(slopes, dtype=object).T.reshape(shape + point.shape))
