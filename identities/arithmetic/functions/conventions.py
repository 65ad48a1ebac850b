"""What every ufunc does alike with a complex, infinite or undefined argument."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from identities.arithmetic.numbers import (
    UNKNOWN,
    Complex,
    Infinity,
    Number,
    Real,
    Undefined,
    is_typed_integer,
    without_slopes,
)
from identities.errors import NotDefined, StatementError, unsupported
from identities.private import ufuncs as private

TAKING_COMPLEX: frozenset[np.ufunc] = frozenset(
    (
        *(np.add, np.subtract, np.multiply, np.divide, np.negative, np.positive, np.reciprocal, np.square, np.sqrt),
        *(np.power, np.float_power, np.absolute, np.conjugate, np.sign, np.rint),
        *(np.exp, np.exp2, np.expm1, np.log, np.log2, np.log10, np.log1p),
        *(np.sin, np.cos, np.tan, np.sinh, np.cosh, np.tanh),
        *(np.arcsin, np.arccos, np.arctan, np.arcsinh, np.arccosh, np.arctanh),
        *(special.gamma, special.rgamma, special.loggamma, special.digamma, private.RIEMANN_ZETA),
        *(special.erf, special.erfc, special.erfcx, special.ndtr, special.expm1, special.log1p),
        *(special.jv, special.yv, special.iv, special.kv, special.xlogy, special.xlog1py),
    )
)

_DISCARDING_UNDEFINED = frozenset((np.fmax, np.fmin, np.heaviside))
OPERATORS = frozenset((np.add, np.subtract, np.multiply, np.divide))
"""The ufuncs that a `Number` carries out itself."""


def with_conventions(ufunc: np.ufunc, version: Callable[..., Number]) -> Callable[..., Number]:
    if ufunc in OPERATORS:
        return version

    keeps_integers = any(signature.endswith("->l") for signature in ufunc.types)

    def guarded(*args: Number) -> Number:
        for x in args:
            if type(x) is Real:
                continue
            if type(x) is Undefined and ufunc not in _DISCARDING_UNDEFINED:
                return UNKNOWN if _library_has_a_value(ufunc, args) else x
            if type(without_slopes(x)) is Complex and ufunc not in TAKING_COMPLEX:
                raise StatementError(unsupported(f"{ufunc.__name__} of a complex number"))
        try:
            result = version(*args)
        except NotDefined as error:  # A step of its formula was undefined, and was then compared.
            result = Undefined.because(error)
        if type(result) is Undefined and _library_has_a_value(ufunc, args):
            return UNKNOWN
        if keeps_integers and type(result) is Real and result.is_whole and all(map(is_typed_integer, args)):
            return Real(result.value, int)
        return result

    return guarded


def _library_has_a_value(ufunc: np.ufunc, args: tuple[Number, ...]) -> bool:
    """Where it goes on by a limit or a convention that we lack, a claim must not be refuted for want of a premise."""
    doubles = [_as_double(x) for x in args]
    if None in doubles:
        return False
    with np.errstate(all="ignore"):
        try:
            value = ufunc(*doubles)
        except TypeError:  # It takes only integers.
            return False
    is_at_infinity = any(type(x) is Infinity for x in args)
    return bool(np.isfinite(value) or (is_at_infinity and not np.isnan(value)))


def _as_double(x: Number) -> complex | None:
    """None unless a double holds it exactly."""
    if type(x) is Complex:
        real, imaginary = _as_double(x.real), _as_double(x.imag)
        return None if real is None or imaginary is None else complex(real, imaginary)
    if type(x) is Infinity:
        return x.nearest()
    if type(x) is Undefined:
        return math.nan
    if type(x) is Real and x.is_rational and math.isfinite(x.nearest()) and x.nearest() == x.fraction():
        return x.nearest()
    return None
