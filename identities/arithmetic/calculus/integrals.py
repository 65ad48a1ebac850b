"""`integral`, which reduces slopes, complex values and arrays to the integrals of real functions."""

import math
from collections.abc import Callable
from typing import overload

import numpy as np

from identities.annotations import Array, Numbers, RealNumber, Scalar
from identities.arithmetic.arrays import Exact, each
from identities.arithmetic.calculus import bounding
from identities.arithmetic.calculus.integrand import Integrand
from identities.arithmetic.calculus.linearity import Function, by_linearity
from identities.arithmetic.calculus.quadrature import integrate
from identities.arithmetic.comparison import as_ordered
from identities.arithmetic.conversion import Floats, as_number
from identities.arithmetic.numbers import (
    ONE,
    UNKNOWN,
    ZERO,
    Complex,
    Dual,
    Number,
    Undefined,
    without_slopes,
)
from identities.errors import NotDefined, StatementError


@overload
def integral(f: Callable[[Scalar], RealNumber], a: RealNumber, b: RealNumber) -> Scalar: ...
@overload
def integral(f: Callable[[Scalar], complex], a: RealNumber, b: RealNumber) -> complex: ...
@overload
def integral(f: Callable[[Scalar], Array], a: RealNumber, b: RealNumber) -> Array: ...
@overload
def integral(f: Callable[[Scalar], Numbers], a: RealNumber | Array, b: Array) -> Array: ...
@overload
def integral(f: Callable[[Scalar], Numbers], a: Array, b: RealNumber) -> Array: ...
def integral(f: Callable[..., object], a: object, b: object) -> object:
    """The integral of `f` from `a` to `b`, to about 33 digits.

    The error is proven where both ends are finite and `f` is analytic at them. At an infinite or singular end it is
    estimated, and the report says so.

    Args:
        f: A function of an exact number. It may return a complex number or an array.
        a: The lower end, which may be `-np.inf`.
        b: The upper end, which may be `np.inf`.

    Example:
        >>> @claim
        ... def gaussian_integral():
        ...     return equal(integral(lambda x: np.exp(-x * x), -np.inf, np.inf), np.sqrt(np.pi))
    """

    def between(lo: object, hi: object) -> Exact:
        return _integral(f, _as_end(lo), _as_end(hi))

    with bounding.carefully_if_idle():
        return each(between, a, b) if np.ndim(a) or np.ndim(b) else between(a, b)  # type: ignore[arg-type]


def _as_end(end: object) -> Number:
    """An infinite end is meant, where an infinite value might be an overflow."""
    return as_number(end, Floats.BINARY if isinstance(end, float) and math.isinf(end) else Floats.APPROXIMATE)


def _integral(f: Function, a: Number, b: Number) -> Exact:
    if type(a) is Undefined or type(b) is Undefined:
        return a + b
    if type(without_slopes(a)) is Complex or type(without_slopes(b)) is Complex:
        raise StatementError("integral(f, a, b) needs real ends: parametrise a complex path.")
    top = max(a, b, key=lambda end: end.rank)
    if type(top) is Dual:
        return _with_moving_ends(f, a, b, top)

    def total(integrand: Integrand) -> Number:
        try:
            return integrate(integrand, as_ordered(a), as_ordered(b))
        except NotDefined as error:
            return Undefined(f"an integral over {error}")

    return by_linearity(total, f, lambda: Undefined("an integral of ∞"))


def _with_moving_ends(f: Function, a: Number, b: Number, top: Dual) -> Exact:
    """Leibniz's rule. The integral between the fixed ends carries the slope that comes from f itself."""
    (lo, lo_slope), (hi, hi_slope) = top.split(a), top.split(b)
    speeds = []
    if a.rank == top.rank:
        speeds.append((lo, -lo_slope))
    if b.rank == top.rank:
        speeds.append((hi, hi_slope))
    return _integral(f, lo, hi) + sum(top.join(ZERO, ONE) * speed * _at_end(f, end) for end, speed in speeds)


def _at_end(f: Function, end: Number) -> Exact:
    """Where f is undefined, as sin(x)/x is at 0, it may still have a limit."""
    return each(lambda y: UNKNOWN if type(y) is Undefined else y, f(end))  # type: ignore[no-any-return]
