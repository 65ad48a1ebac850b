"""`derivative`, by running a function on numbers that carry a slope."""

import contextlib
import itertools
from collections.abc import Callable
from typing import overload

import numpy as np

from identities.annotations import Array, Numbers, RealNumber, Scalar
from identities.arithmetic.arrays import Entries, entries, shaped, wrap
from identities.arithmetic.calculus.gradient import Gradient
from identities.arithmetic.numbers import ONE, Complex, Dual, Undefined
from identities.errors import NeedsOneDirection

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
    if point.size > 1:
        with contextlib.suppress(NeedsOneDirection):
            return _all_at_once(f, point)
    return _one_at_a_time(f, point)


def _all_at_once(f: Callable[..., Numbers], point: Entries) -> object:
    rank = next(_ranks)
    moved = [Dual(x, Gradient({i: ONE}), rank) for i, x in enumerate(point.flat)]
    value, slopes = entries(f(wrap(shaped(moved, point.shape)))), []
    for y in value.flat:
        slope = y if type(y) is Undefined else moved[0].parts(y)[1]
        slopes += slope.in_full(point.size) if type(slope) is Gradient else [slope] * point.size
    return wrap(shaped(slopes, value.shape + point.shape))


def _one_at_a_time(f: Callable[..., Numbers], point: Entries) -> object:
    slopes = []
    for index in np.ndindex(point.shape):
        moved = point.copy()
        moved[index] = along = Dual(point.item(index), ONE, next(_ranks))
        value = entries(f(wrap(moved)))
        slopes.append([y if type(y) is Undefined else along.split(y)[1] for y in value.flat])
    shape = value.shape if slopes else entries(f(wrap(point))).shape
    return wrap(np.array(slopes, dtype=object).T.reshape(shape + point.shape))
