"""An integral and a sum are linear, so those of slopes, complex values and arrays come from those of real numbers."""

import functools
from collections.abc import Callable

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, ExactArray, as_exact
from identities.arithmetic.calculus import bounding
from identities.arithmetic.calculus.integrand import Integrand, NotReal
from identities.arithmetic.conversion import as_number
from identities.arithmetic.numbers import ONE, UNKNOWN, ZERO, Complex, Dual, Infinity, Number, Real, without_slopes

Function = Callable[[Number], object]


def by_linearity(total: Callable[[Integrand], Number], f: Function, of_infinity: Callable[[], Number]) -> Exact:
    """`total` adds up a real function. `of_infinity` gives the result where f is infinite somewhere."""

    def real_valued(x: Real) -> Real:
        value = as_exact(f(x))
        if type(value) is Real:
            return value
        raise NotReal(value)

    def part(select: Callable[..., object]) -> Number:
        return as_number(by_linearity(total, lambda x: select(as_exact(f(x))), of_infinity))

    try:
        return total(real_valued)
    except NotReal as found:
        sample = found.value
    if isinstance(sample, np.ndarray):
        parts = [part(functools.partial(_entry, index)) for index in np.ndindex(sample.shape)]
        return np.array(parts, dtype=object).reshape(sample.shape).view(ExactArray)
    if type(sample) is Dual:
        value = part(lambda y: sample.split(y)[0])
        with bounding.freezing(sample.rank):
            slope = part(lambda y: sample.split(y)[1])
        return sample.join(value, slope if _is_known(value) else UNKNOWN)
    if type(sample) is Complex:
        return part(lambda y: y.real) + Complex(ZERO, ONE) * part(lambda y: y.imag)
    return of_infinity() if type(sample) is Infinity else sample


def _is_known(x: Number) -> bool:
    value = without_slopes(x)
    return all(type(part) is not Real or part.is_known for part in (value.real, value.imag))


def _entry(index: tuple[int, ...], array: Array) -> object:
    return array[index]
