"""`derivative` and `integral`."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from identities.arithmetic.arrays import each, objects, to_exact, wrap
from identities.arithmetic.calculus.quadrature import NotReal, integrate
from identities.arithmetic.comparison import plain
from identities.arithmetic.evaluation import evaluation, state
from identities.arithmetic.numbers import ONE, ZERO, Complex, Dual, Infinity, Real, Undefined, binary_value, lift
from identities.errors import NotDefined, StatementError

_ranks = itertools.count(Complex.rank + 1)


def derivative(f: Callable[[Any], Any], x: Any) -> Any:
    """The derivative of the scalar-valued `f` at `x`; for an array, the gradient, in the shape of `x`.

    It is exact: the chain rule is applied to each operation of `f`. Calls can be nested.
    """
    point = objects(to_exact(x))
    gradient = np.empty(point.shape, dtype=object)
    for index in np.ndindex(point.shape):
        moved = point.copy()
        moved[index] = along = Dual(point[index], ONE, next(_ranks))
        value = to_exact(f(wrap(moved)))
        if value.ndim:
            raise StatementError(
                f"derivative(f, x) needs a scalar-valued f, but f returned the shape {value.shape}: "
                "differentiate one entry at a time."
            )
        gradient[index] = value if type(value) is Undefined else along.split(value)[1]
    return wrap(gradient)


def integral(f: Callable[[Any], Any], a: Any, b: Any) -> Any:
    """The integral of `f` from `a` to `b`.

    The error is proven where both ends are finite and `f` is analytic at them. At an infinite or singular end it is
    estimated, and the report says so.
    """
    if state.idle:
        with evaluation(384, careful=True, trusting=True):
            return integral(f, a, b)
    if np.ndim(a) or np.ndim(b):
        return each(lambda lo, hi: integral(f, lo, hi), a, b)
    a, b = (binary_value(end) if isinstance(end, float) and math.isinf(end) else lift(end) for end in (a, b))
    if Undefined in (type(a), type(b)):
        return a + b
    if Complex in (type(plain(a)), type(plain(b))):
        raise StatementError("integral(f, a, b) needs real ends: parametrise a complex path.")
    if type(top := max(a, b, key=lambda end: end.rank)) is Dual:
        # Leibniz's rule. The first term carries the slope that comes from f itself.
        (lo, lo_slope), (hi, hi_slope) = top.split(a), top.split(b)
        moving = [(lo, -lo_slope)] * (a.rank == top.rank) + [(hi, hi_slope)] * (b.rank == top.rank)
        return integral(f, lo, hi) + sum(top.join(ZERO, ONE) * speed * f(end) for end, speed in moving)

    def integrand(x: Real) -> Real:
        value = to_exact(f(x))
        if type(value) is Real:
            return value
        raise NotReal(value)

    try:
        return integrate(integrand, a, b)
    except NotReal as found:
        return _by_parts(found.value, f, a, b)
    except NotDefined as error:
        return Undefined(f"an integral over {error}")


def _by_parts(sample: Any, f: Callable[[Any], Any], a: Any, b: Any) -> Any:
    """Integrate each real part of a function that gave the value `sample`."""

    def part(select: Callable[[Any], Any]) -> Any:
        return integral(lambda x: select(to_exact(f(x))), a, b)

    if sample.ndim:
        entries = [part(lambda y, index=index: y[index]) for index in np.ndindex(sample.shape)]  # type: ignore[misc]
        return to_exact(entries).reshape(sample.shape)
    if type(sample) is Dual:
        return sample.join(part(lambda y: sample.split(y)[0]), part(lambda y: sample.split(y)[1]))
    if type(sample) is Complex:
        return part(lambda y: y.real) + Complex(ZERO, ONE) * part(lambda y: y.imag)
    return Undefined("an integral of ∞") if type(sample) is Infinity else sample
