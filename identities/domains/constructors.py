"""The functions that make domains. Each checks its arguments."""

import math
import numbers
from dataclasses import replace
from typing import Literal, overload

import numpy as np
from hypothesis.strategies import SearchStrategy

from identities.annotations import Array, RealNumber
from identities.arithmetic.conversion import Floats, as_number, is_plainly_exact
from identities.arithmetic.numbers import Number
from identities.domains.cells import LARGEST, DependentIntegers, Integers, Interval
from identities.domains.choices import MAX_ENTRIES, Size
from identities.domains.draw_arrays import ArrayOfDraws
from identities.domains.kinds import (
    ComplexNumbers,
    Domain,
    Probabilities,
    Stack,
)
from identities.domains.square_matrices import (
    LARGEST_EIGENVALUE,
    Hermitian,
    Orthogonal,
    PositiveDefinite,
    Symmetric,
    WellConditioned,
)
from identities.errors import StatementError

__tracebackhide__ = True  # pytest then shows a mistake at the user's line.


_LARGEST_TANGENT = 1024
"""Of half the angle of a rotation. The signs of the columns reach the angles beyond."""


def check_is_domain(name: str, given: object) -> SearchStrategy[object]:
    if not isinstance(given, SearchStrategy):
        raise StatementError(f"{name}={given!r} is not a domain: use one such as real(), or a Hypothesis strategy.")
    return given


def _call(function: str, *args: object, **options: object) -> str:
    """As it was written. Options that are None or False are the defaults."""
    named = (f"{name}={value!r}" for name, value in options.items() if value is not None and value is not False)
    return f"{function}({', '.join([*map(repr, args), *named])})"


def _outermost_double(given: object, inwards: float, is_open: bool) -> float:
    """The last double that an end allows. `inwards` is the infinity on the domain's side of it."""
    end = as_number(given, Floats.BINARY)
    double = min(max(end.nearest(), -LARGEST), LARGEST)
    nearest = as_number(double, Floats.BINARY)
    is_outside = nearest < end if inwards > 0 else nearest > end
    # An end such as 0.1 or 1 / 3 was rounded, and the number meant may lie on either side of the double.
    is_rounded = isinstance(given, float | np.floating) and not is_plainly_exact(float(given))
    return math.nextafter(double, inwards) if is_outside or is_rounded or (is_open and nearest == end) else double


def real(lo: RealNumber = -math.inf, hi: RealNumber = math.inf, *, open: bool | Literal["lo", "hi"] = False) -> Domain:
    """Finite doubles of every size, taken exactly.

    No value is drawn outside an end such as `0.1`, whether you read that as a tenth or as the double.

    Args:
        lo: The lower end.
        hi: The upper end.
        open: `True` leaves out both ends, and `"lo"` or `"hi"` one of them.

    Example:
        >>> @claim(x=real(0, 1, open=True))
        ... def square_is_smaller(x):
        ...     return less(x * x, x)
    """
    if open not in (True, False, "lo", "hi"):
        raise StatementError(f'real(open={open!r}) must be True, False, "lo" or "hi".')
    for name, given in (("lo", lo), ("hi", hi)):
        if not isinstance(given, numbers.Real | Number) or given != given:
            raise StatementError(f"real({name}={given!r}) needs a number. Relate two real arguments with assume().")
    is_lo_open, is_hi_open = open in (True, "lo"), open in (True, "hi")
    first, last = _outermost_double(lo, math.inf, is_lo_open), _outermost_double(hi, -math.inf, is_hi_open)
    ends = (end for end, is_open in ((lo, is_lo_open), (hi, is_hi_open)) if not is_open)
    closed_ends = tuple(float(end) for end in ends if isinstance(end, float | np.floating) and math.isfinite(end))
    if first > last and lo <= hi and closed_ends and not open:  # There is no room to step inwards.
        first, last = closed_ends[0], closed_ends[-1]
    if first > last:
        raise StatementError(f"real(lo={lo!r}, hi={hi!r}) is empty: lo must be below hi.")
    shown = () if (first, last) == (-LARGEST, LARGEST) else (lo, hi)
    return Domain(Interval(first, last, closed_ends), text=_call("real", *shown, open=open))


def positive(hi: RealNumber = math.inf) -> Domain:
    """Reals above 0.

    Args:
        hi: The upper end, which is included.

    Example:
        >>> @claim(x=positive())
        ... def log_is_below_its_tangent(x):
        ...     return at_most(np.log(x), x - 1)
    """
    if not hi > 0:
        raise StatementError(f"positive(hi={hi!r}) is empty: hi must be above 0.")
    return replace(real(0, hi, open="lo"), text=_call("positive", hi) if hi < math.inf else "positive()")


def _whole_or_name(name: str, given: object) -> Size:
    if isinstance(given, str) and given.isidentifier():
        return given
    if isinstance(given, numbers.Integral) or (isinstance(given, float) and given.is_integer()):
        return int(given)
    raise StatementError(f"{name}={given!r} must be an integer, or the name of one.")


def integer(lo: Size, hi: Size) -> Domain:
    """Integers from `lo` to `hi`, both included. Up to 20,000 inputs are all tried.

    Args:
        lo: The lower end, or the name of an earlier integer.
        hi: The upper end, or such a name.

    Example:
        >>> @claim(n=integer(0, 20), k=integer(0, "n"))
        ... def choosing_is_symmetric(n, k):
        ...     return equal(special.comb(n, k), special.comb(n, n - k))
    """
    low, high = _whole_or_name("lo", lo), _whole_or_name("hi", hi)
    if isinstance(low, str) or isinstance(high, str):
        return Domain(DependentIntegers(low, high), text=_call("integer", low, high))
    if low > high:
        raise StatementError(f"integer(lo={lo!r}, hi={hi!r}) is empty: lo must not be above hi.")
    return Domain(Integers(low, high), text=_call("integer", low, high))


def _axes(*sizes: Size) -> tuple[Size, ...]:
    axes = tuple(_whole_or_name("size", size) for size in sizes)
    fixed = [axis for axis in axes if isinstance(axis, int)]
    if not axes or min(fixed, default=1) < 1 or math.prod(fixed) > MAX_ENTRIES:
        raise StatementError(f"The shape {sizes!r} must have from 1 to {MAX_ENTRIES:,} entries.")
    return axes


_REALS = real()


def complex_number(of: Domain = _REALS) -> Domain:
    """Complex numbers.

    Args:
        of: The domain of the real part, and of the imaginary part.

    Example:
        >>> @claim(z=complex_number())
        ... def modulus_squared(z):
        ...     return equal(z * np.conj(z), abs(z) ** 2)
    """
    if type(of) is not Domain or of.axes:
        raise StatementError(f"complex_number(of={of!r}) needs real(), positive() or integer().")
    return ComplexNumbers(of.cell, (2,), text="complex_number()" if of is _REALS else _call("complex_number", of))


def _array(function: str, axes: tuple[Size, ...], given: object) -> SearchStrategy[object]:
    of = check_is_domain("of", given)
    if not isinstance(of, Domain):
        return ArrayOfDraws(axes, of)
    text = _call(function, *axes) if of is _REALS else _call(function, *axes, of)
    if type(of) in (Domain, ComplexNumbers):  # These build a whole array at once.
        return replace(of, axes=axes + of.axes, text=text)
    return Stack(of.cell, axes + of.axes, of=of, text=text)


@overload
def vector(n: Size, of: Domain = ...) -> Domain: ...
@overload
def vector(n: Size, of: SearchStrategy[object]) -> SearchStrategy[Array]: ...
def vector(n: Size, of: SearchStrategy[object] = _REALS) -> SearchStrategy[object]:
    """Arrays of `n` entries. One argument may hold up to 10,000 numbers.

    Args:
        n: The length, or a name for it. Arguments that share a name share the size, which runs from 1 to 8 unless the
            claim declares it.
        of: The domain of each entry. It may be any domain or strategy.

    Example:
        >>> @claim(x=vector("n", positive()))
        ... def geometric_mean_is_smaller(x):
        ...     return at_most(np.exp(np.mean(np.log(x))), np.mean(x))
    """
    return _array("vector", _axes(n), of)


@overload
def matrix(rows: Size, cols: Size, of: Domain = ...) -> Domain: ...
@overload
def matrix(rows: Size, cols: Size, of: SearchStrategy[object]) -> SearchStrategy[Array]: ...
def matrix(rows: Size, cols: Size, of: SearchStrategy[object] = _REALS) -> SearchStrategy[object]:
    """Arrays of `rows` by `cols` entries.

    Args:
        rows: A number, or a name for it.
        cols: The same.
        of: The domain of each entry.

    Example:
        >>> @claim(a=matrix("m", "n"), b=matrix("n", "m"))
        ... def trace_is_cyclic(a, b):
        ...     return equal(np.trace(a @ b), np.trace(b @ a))
    """
    return _array("matrix", _axes(rows, cols), of)


def symmetric(n: Size) -> Domain:
    """Real symmetric matrices.

    Args:
        n: The number of rows, or a name for it.

    Example:
        >>> @claim(a=symmetric(3))
        ... def eigenvalues_sum_to_the_trace(a):
        ...     return equal(np.linalg.eigvalsh(a).sum(), np.trace(a))
    """
    return Symmetric(_REALS.cell, _axes(n, n), text=_call("symmetric", n))


def hermitian(n: Size) -> Domain:
    """Complex matrices that equal their conjugate transpose.

    Args:
        n: The number of rows, or a name for it.

    Example:
        >>> @claim(a=hermitian(2))
        ... def determinant_is_real(a):
        ...     return equal(np.linalg.det(a).imag, 0)
    """
    return Hermitian(_REALS.cell, _axes(n, n), text=_call("hermitian", n))


def orthogonal(n: Size) -> Domain:
    """Real matrices with exactly orthonormal columns, and either sign of the determinant. The entries are fractions.

    Args:
        n: The number of rows, or a name for it.

    Example:
        >>> @claim(q=orthogonal(3), v=vector(3))
        ... def lengths_are_kept(q, v):
        ...     return equal((q @ v) @ (q @ v), v @ v)
    """
    return Orthogonal(real(-_LARGEST_TANGENT, _LARGEST_TANGENT).cell, _axes(n, n), text=_call("orthogonal", n))


def positive_definite(n: Size, *, max_condition: RealNumber | None = None) -> Domain:
    """Real matrices that are exactly symmetric and positive definite.

    Args:
        n: The number of rows, or a name for it.
        max_condition: The largest ratio of two eigenvalues. With it they also lie between 1e-6 and 1e6, so the matrix
            is still definite in doubles.

    Example:
        >>> @claim(a=positive_definite(3))
        ... def hadamards_inequality(a):
        ...     return at_most(np.linalg.det(a), np.prod(np.diag(a)))
    """
    text = _call("positive_definite", n, max_condition=max_condition)
    if max_condition is None:
        return PositiveDefinite(_REALS.cell, _axes(n, n), text=text)
    if not (isinstance(max_condition, numbers.Real) and max_condition >= 1):
        raise StatementError(f"positive_definite(max_condition={max_condition!r}) needs a number of at least 1.")
    limit = min(float(max_condition), LARGEST_EIGENVALUE**2)
    return WellConditioned(_REALS.cell, _axes(n, n), text=text, max_condition=limit)


def probabilities(*shape: Size, positive: bool = False, axis: int | None = None) -> Domain:
    """Arrays of entries that are at least 0 and sum to exactly 1.

    Args:
        *shape: The length of each axis, or a name for it.
        positive: Whether to leave out 0.
        axis: The axis along which they sum to 1. None is for the whole array.

    Example:
        >>> @claim(p=probabilities("n"))
        ... def entropy_is_at_most_log_n(p):
        ...     return at_most(special.entr(p).sum(), np.log(len(p)))
    """
    axes = _axes(*shape)
    if axis is not None and not -len(axes) <= axis < len(axes):
        raise StatementError(f"probabilities(axis={axis!r}) is not an axis of the shape {shape!r}.")
    text = _call("probabilities", *shape, positive=positive, axis=axis)
    return Probabilities(real(0, open="lo" if positive else False).cell, axes, axis, text=text)
