"""Domains. Each is a box of plain coordinates and a `build` that makes its premises hold exactly.

The same box serves drawing, searching and shrinking, and the same `build` runs on floats and on exact numbers.
"""

import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from identities.arithmetic.arrays import to_exact
from identities.arithmetic.numbers import Number, Undefined, binary_value, lift
from identities.domains.cells import LARGEST, Cell, Choices, Integers, Interval
from identities.errors import StatementError

Size = int | str
MAX_ENTRIES = 10_000
"""The most numbers that one argument may hold."""


@dataclass(frozen=True)
class Domain:
    cell: Cell
    axes: tuple[Size, ...] = ()
    """The shape of the box."""

    @property
    def sizes(self) -> list[str]:
        return [axis for axis in self.axes if isinstance(axis, str)]

    @property
    def ends(self) -> list[str]:
        return [end for end in (self.cell.lo, self.cell.hi) if isinstance(end, str)]

    @property
    def shape(self) -> tuple[Size, ...]:
        """The shape of a value."""
        return self.axes

    def used(self, shape: tuple[int, ...]) -> Any:
        """Which coordinates matter."""
        return np.ones(shape, dtype=bool)

    def build(self, box: Any, number: Callable[[Any], Any]) -> Any:
        """The value at these coordinates. `number` turns plain numbers into floats or into exact ones."""
        return number(box)

    def admit(self, value: Any, cell: Cell) -> Any:
        """An exact value that a user gave, or None if it is outside the domain."""
        whole = not isinstance(cell, Integers) or np.all(value == np.floor(value))
        inside = np.all(value.imag == 0) and whole and np.all(value >= binary_value(cell.lo))
        return value if inside and np.all(value <= binary_value(cell.hi)) else None

    def with_values(self, draw: Callable[[Any], list[Any]]) -> "Domain":
        """The domain with each Hypothesis strategy in it replaced by the values that `draw` gives."""
        return self


@dataclass(frozen=True)
class Drawn(Domain):
    """Values of a Hypothesis strategy. The coordinate is an index into them."""

    strategy: Any = None
    values: tuple[Any, ...] = ()

    def build(self, box: Any, number: Callable[[Any], Any]) -> Any:
        return numbers_in(self.values[box[()]], number)

    def admit(self, value: Any, cell: Cell) -> Any:
        return value

    def with_values(self, draw: Callable[[Any], list[Any]]) -> Domain:
        values = tuple(draw(self.strategy))
        return replace(self, cell=Choices(0, len(values) - 1), values=values)


def numbers_in(value: Any, number: Callable[[Any], Any]) -> Any:
    """A copy of a drawn value with `number` applied to each number in it."""
    if type(value) in (list, tuple):
        return type(value)(numbers_in(item, number) for item in value)
    if isinstance(value, dict):
        return {key: numbers_in(item, number) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "iufc":
        return number(value)
    if isinstance(value, numbers.Number) and not isinstance(value, bool):
        return number(np.array(value, dtype=object))
    return value


@dataclass(frozen=True)
class ComplexNumbers(Domain):
    @property
    def shape(self) -> tuple[Size, ...]:
        return self.axes[:-1]

    def build(self, box: Any, number: Callable[[Any], Any]) -> Any:
        return number(box[..., 0]) + number(np.array(1j, dtype=object)) * number(box[..., 1])

    def admit(self, value: Any, cell: Cell) -> Any:
        inside = all(Domain.admit(self, part, cell) is not None for part in (value.real, value.imag))
        return value + to_exact(0j, binary_value) if inside else None


@dataclass(frozen=True)
class Stack(Domain):
    """An array of values that are built one by one."""

    of: Any = None

    @property
    def _outer(self) -> int:
        return len(self.axes) - len(self.of.axes)

    @property
    def shape(self) -> tuple[Size, ...]:
        return (*self.axes[: self._outer], *self.of.shape)

    def build(self, box: Any, number: Callable[[Any], Any]) -> Any:
        outer = box.shape[: self._outer]
        return self._assemble([self.of.build(box[(*index, ...)], number) for index in np.ndindex(outer)], outer)

    def admit(self, value: Any, cell: Cell) -> Any:
        outer = value.shape[: self._outer]
        parts = [self.of.admit(value[index], cell) for index in np.ndindex(outer)]
        return None if any(part is None for part in parts) else self._assemble(parts, outer)

    def _assemble(self, parts: list[Any], outer: tuple[int, ...]) -> Any:
        whole = np.stack(parts) if parts else np.empty(0)
        return whole.reshape(outer + whole.shape[1:])

    def with_values(self, draw: Callable[[Any], list[Any]]) -> Domain:
        of = self.of.with_values(draw)
        return replace(self, cell=of.cell, of=of)


@dataclass(frozen=True)
class Symmetric(Domain):
    def used(self, shape: tuple[int, ...]) -> Any:
        return np.tri(shape[0], dtype=bool)

    def build(self, box: Any, number: Callable[[Any], Any]) -> Any:
        return number(np.where(self.used(box.shape), box, box.T))

    def admit(self, value: Any, cell: Cell) -> Any:
        return value if np.all(value == value.T) else None


@dataclass(frozen=True)
class PositiveDefinite(Symmetric):
    """LLᵀ for a triangular L, in which a 0 on the diagonal stands for 1."""

    def build(self, box: Any, number: Callable[[Any], Any]) -> Any:
        factor = np.where(self.used(box.shape), box, 0.0)
        np.fill_diagonal(factor, [x or 1.0 for x in factor.diagonal()])
        factor = number(factor)
        return factor @ factor.T

    def admit(self, value: Any, cell: Cell) -> Any:
        definite = not any(type(x) is Undefined for x in np.linalg.cholesky(value).flat)
        return super().admit(value, cell) if definite else None


@dataclass(frozen=True)
class Probabilities(Domain):
    """Non-negative numbers over their sum. All zeros stand for equal chances."""

    axis: Any = None

    def build(self, box: Any, number: Callable[[Any], Any]) -> Any:
        weights = number(box if box.all() else np.where((box != 0).any(axis=self.axis, keepdims=True), box, 1.0))
        return weights / weights.sum(axis=self.axis, keepdims=True)

    def admit(self, value: Any, cell: Cell) -> Any:
        """Doubles such as 0.1 and 0.9 seldom sum to exactly 1, so a sum that is off by rounding is divided out."""
        total = value.sum(axis=self.axis, keepdims=True)
        inside = np.all(value > 0 if cell.lo else value >= 0) and np.all(abs(total - 1) * 10**9 < 1)
        return value / total if inside else None


def as_domain(name: str, given: Any) -> Domain:
    __tracebackhide__ = True
    if isinstance(given, SearchStrategy):
        return Drawn(Choices(0, 0), strategy=given)
    if not isinstance(given, Domain):
        raise StatementError(f"{name}={given!r} is not a domain: use one such as real(), or a Hypothesis strategy.")
    return given


def _end(name: str, given: Any, inward: float, is_open: bool) -> float:
    """The outermost double that the end allows."""
    __tracebackhide__ = True
    if not isinstance(given, numbers.Real | Number) or given != given:
        raise StatementError(f"real({name}={given!r}) needs a number. Relate two real arguments with assume().")
    exact = binary_value(given)
    end = min(max(lift(exact).nearest(), -LARGEST), LARGEST)
    outside = binary_value(end) < exact if inward > 0 else binary_value(end) > exact
    return math.nextafter(end, inward) if outside or (is_open and binary_value(end) == exact) else end


def real(lo: Any = -math.inf, hi: Any = math.inf, *, open: bool | str = False) -> Domain:
    """Finite doubles of every size, taken exactly. `open` is True, "lo" or "hi" to leave out ends."""
    __tracebackhide__ = True
    if open not in (True, False, "lo", "hi"):
        raise StatementError(f'real(open={open!r}) must be True, False, "lo" or "hi".')
    cell = Interval(_end("lo", lo, math.inf, open in (True, "lo")), _end("hi", hi, -math.inf, open in (True, "hi")))
    if cell.lo > cell.hi:
        raise StatementError(f"real(lo={lo!r}, hi={hi!r}) is empty: lo must be below hi.")
    return Domain(cell)


def positive(hi: Any = math.inf) -> Domain:
    """Reals in (0, hi]."""
    __tracebackhide__ = True
    if not hi > 0:
        raise StatementError(f"positive(hi={hi!r}) is empty: hi must be above 0.")
    return real(0, hi, open="lo")


def _whole_or_name(name: str, given: Any) -> Size:
    __tracebackhide__ = True
    if isinstance(given, str) and given.isidentifier():
        return given
    if isinstance(given, numbers.Integral) or (isinstance(given, float) and given.is_integer()):
        return int(given)
    raise StatementError(f"{name}={given!r} must be an integer, or the name of one.")


def integer(lo: Size, hi: Size) -> Domain:
    """Integers from lo to hi, ends included. An end may name an earlier integer."""
    __tracebackhide__ = True
    cell = Integers(_whole_or_name("lo", lo), _whole_or_name("hi", hi))
    if isinstance(cell.lo, int) and isinstance(cell.hi, int) and cell.lo > cell.hi:
        raise StatementError(f"integer(lo={lo!r}, hi={hi!r}) is empty: lo must not be above hi.")
    return Domain(cell)


def _axes(*sizes: Any) -> tuple[Size, ...]:
    __tracebackhide__ = True
    axes = tuple(_whole_or_name("size", size) for size in sizes)
    fixed = [operator.index(axis) for axis in axes if not isinstance(axis, str)]
    if not axes or min(fixed, default=1) < 1 or math.prod(fixed) > MAX_ENTRIES:
        raise StatementError(f"The shape {sizes!r} must have from 1 to {MAX_ENTRIES:,} entries.")
    return axes


_REALS = real()


def complex_number(of: Domain = _REALS) -> Domain:
    """Complex numbers whose real and imaginary parts each come from `of`."""
    __tracebackhide__ = True
    if type(of) is not Domain or of.axes:
        raise StatementError(f"complex_number(of={of!r}) needs real(), positive() or integer().")
    return ComplexNumbers(of.cell, (2,))


def _array(axes: tuple[Size, ...], of: Any) -> Domain:
    __tracebackhide__ = True
    of = as_domain("of", of)
    if type(of) in (Domain, ComplexNumbers):
        return replace(of, axes=axes + of.axes)  # type: ignore[no-any-return]
    return Stack(of.cell, axes + of.axes, of)


def vector(n: Size, of: Any = _REALS) -> Domain:
    """Arrays of `n` entries from `of`."""
    __tracebackhide__ = True
    return _array(_axes(n), of)


def matrix(rows: Size, cols: Size, of: Any = _REALS) -> Domain:
    """Arrays of `rows` by `cols` entries from `of`."""
    __tracebackhide__ = True
    return _array(_axes(rows, cols), of)


def symmetric(n: Size) -> Domain:
    """Real symmetric matrices."""
    __tracebackhide__ = True
    return Symmetric(_REALS.cell, _axes(n, n))


def positive_definite(n: Size) -> Domain:
    """Real matrices that are exactly symmetric and positive definite."""
    __tracebackhide__ = True
    return PositiveDefinite(_REALS.cell, _axes(n, n))


def probabilities(*shape: Size, positive: bool = False, axis: int | None = None) -> Domain:
    """Non-negative (or positive) entries that sum to exactly 1, over the whole array or along `axis`."""
    __tracebackhide__ = True
    axes = _axes(*shape)
    if axis is not None and not -len(axes) <= axis < len(axes):
        raise StatementError(f"probabilities(axis={axis!r}) is not an axis of the shape {shape!r}.")
    return Probabilities(real(0, open="lo" if positive else False).cell, axes, axis)
