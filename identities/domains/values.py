"""Arguments as plain Python data, which is how `@example` takes them and a result gives them, and as source text."""

import contextlib
import math
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from identities.arithmetic.arrays import each, has_exact, unquoted
from identities.arithmetic.evaluation import outside_claims
from identities.arithmetic.numbers import Complex, Infinity, Real, Undefined
from identities.domains.cells import Cell, Integers
from identities.domains.choices import DEFAULT_SIZES, LARGE_SIZES, Size
from identities.domains.draw_arrays import ArrayOfDraws, as_array
from identities.domains.held import Held, held_at, numbers_in
from identities.domains.points import Point, read_exactly
from identities.domains.space import Space
from identities.errors import NotDefined, StatementError

Values: TypeAlias = Mapping[str, object]
"""Plain data for each argument."""

_MOST_DIGITS = 800
"""Enough for any double."""
_LONGEST_SHOWN_INTEGER = 1e16
"""From here on, a whole double reads better as a float."""


def as_python(x: object) -> object:
    """Exact arguments as ints, floats, complex numbers and lists; a `Fraction` where no double is exact."""
    if isinstance(x, np.ndarray) and has_exact(x):
        return as_python(x.tolist())
    if type(x) is list or type(x) is tuple:
        return type(x)(map(as_python, x))
    if isinstance(x, dict):
        return {key: as_python(item) for key, item in x.items()}
    if type(x) is Complex:
        return complex(x.real.nearest(), x.imag.nearest())
    if type(x) is Real and not x.is_rational:  # It is a fraction of tens of thousands of digits.
        return x.nearest()
    if type(x) is Real:
        fraction, double = x.fraction(), x.nearest()
        if fraction.denominator == 1 and (abs(double) < _LONGEST_SHOWN_INTEGER or double != fraction):
            return int(fraction)
        return double if double == fraction else fraction
    if type(x) is Infinity:
        return x.nearest()
    return float("nan") if type(x) is Undefined else x


def held_values(space: Space, held: Held) -> dict[str, object]:
    """An array of draws is nested lists, as other arrays are."""
    return {
        name: np.asarray(value).tolist() if is_array_of_draws(space, name) else value
        for name, value in held.values.items()
    }


def is_array_of_draws(space: Space, name: str) -> bool:
    return isinstance(space.strategies.given.get(name), ArrayOfDraws)


def values_at(space: Space, point: Point) -> dict[str, object]:
    """The arguments at a point, in the form that `admit` takes back."""
    held = held_at(point)
    values = held_values(space, held) if held else {}
    for name in space.arguments:
        if name in space.domains:
            values[name] = as_python(outside_claims(space.domains[name].build, point[name], read_exactly))
    return {name: values[name] for name in space.arguments}


def _with_doubles(change: Callable[[float], object], x: object) -> object:
    """Plain data with a change to each double that is not its shortest decimal, or x itself if there is none."""
    if type(x) is list:
        items = [_with_doubles(change, item) for item in x]
        return x if all(map(operator.is_, items, x)) else items
    if isinstance(x, float) and math.isfinite(x) and Fraction(repr(float(x))) != x:
        return change(float(x))
    return x


def as_decimals(x: object) -> object:
    """Plain data as a reader takes it, with a tenth for 0.1."""
    return _with_doubles(lambda double: Fraction(repr(double)), x)


class _InFull(float):
    def __repr__(self) -> str:
        return f"{Decimal(self):.{_MOST_DIGITS}g}"


def in_full(values: Values) -> dict[str, object]:
    """Arguments whose doubles are printed as what they are: 0.1000000000000000055511…, and not 0.1."""
    return {name: _with_doubles(_InFull, x) for name, x in values.items()}


def as_source(x: object, is_quoted: bool = True) -> str:
    """Source text for plain data. A quoted fraction, "1/3", needs no import."""
    if isinstance(x, np.ndarray):
        return f"np.array({as_source(x.tolist(), is_quoted)})"
    if type(x) is list or type(x) is tuple:
        items = ", ".join(as_source(item, is_quoted) for item in x)
        if type(x) is list:
            return f"[{items}]"
        return f"({items},)" if len(x) == 1 else f"({items})"
    if isinstance(x, Fraction) and is_quoted:
        return f'"{x}"'
    if isinstance(x, float) and not np.isfinite(x):
        return f'float("{x}")'
    if isinstance(x, np.generic) and not isinstance(x.item(), np.generic):  # Python has no long double.
        return as_source(x.item(), is_quoted)
    name = getattr(x, "__name__", None)
    if name is None:
        return repr(x)
    if vars(np).get(name) is x:
        return f"np.{name}"
    return f"scipy.special.{name}" if isinstance(x, np.ufunc) else str(name)


def sources(space: Space, values: Values) -> dict[str, str]:
    """A strategy's own fractions are not quoted, since a string may be one of its values too."""
    return {name: as_source(x, name in space.domains or is_array_of_draws(space, name)) for name, x in values.items()}


def admit(space: Space, values: Values, may_be_large: bool = False) -> dict[str, object]:
    """Exact arguments from plain data, which must lie in the domains. Sizes follow from the shapes.

    With `may_be_large`, a size that was not declared may be any that `accurate` is tried at.
    """
    strangers = sorted(values.keys() - {*space.domains, *space.strategies.names})
    if strangers:
        raise StatementError(
            f"@example names {strangers[0]!r}, which is not a drawn argument of {space.statement.name}."
        )
    admitted = {name: _read(space, name, value) for name, value in values.items()}
    integers = {name: int(x) for name, x in admitted.items() if name in space.integer_names and not np.ndim(x)}
    for name, domain in space.domains.items():
        if name in admitted:
            _match_shape(name, domain.shape, admitted[name].shape, integers)
    for name, strategy in space.strategies.given.items():
        if name in admitted and isinstance(strategy, ArrayOfDraws):
            _match_shape(name, strategy.axes, np.shape(admitted[name])[: len(strategy.axes)], integers)
    admitted = {name: read_exactly(size) for name, size in integers.items()} | admitted
    for name, domain in space.domains.items():
        if name in admitted:
            are_ends_known = all(end in integers for end in domain.ends)
            cell = domain.cell.given(integers) if are_ends_known else space.widest_cell(name)
            if may_be_large and name in space.undeclared_sizes:
                cell = Integers(DEFAULT_SIZES.lo, max(LARGE_SIZES))
            admitted[name] = _inside(space, name, admitted[name], cell)
            if admitted[name] is None:
                given = values.get(name, integers.get(name))
                raise StatementError(f"@example({name}={given!r}) lies outside the domain of {name}.")
    missing = [name for name in space.arguments if name not in admitted]
    if missing:
        raise StatementError(f"@example gives no value for {missing[0]!r}: it needs every drawn argument.")
    return {name: admitted[name] for name in space.arguments}


def _read(space: Space, name: str, value: object) -> Any:
    if name in space.domains:
        return read_exactly(unquoted(value))
    if is_array_of_draws(space, name):
        with contextlib.suppress(StatementError):  # Its entries may be text.
            value = unquoted(value)
        value = as_array(value)
    return numbers_in(value, read_exactly)


def _match_shape(name: str, axes: tuple[Size, ...], shape: tuple[int, ...], integers: dict[str, int]) -> None:
    """Check a value's shape against the sizes known, and add to them those that it shows."""
    expected = [integers.setdefault(a, n) if isinstance(a, str) else a for a, n in zip(axes, shape, strict=False)]
    if len(axes) != len(shape) or tuple(expected) != shape:
        raise StatementError(f"@example gives {name} the shape {shape}, which does not fit {axes} with {integers}.")


def _inside(space: Space, name: str, value: Any, cell: Cell) -> object | None:
    try:
        inside = space.domains[name].admit(value, cell)
    except NotDefined:
        return None
    origin = int if isinstance(cell, Integers) else None  # The domain decides that, and not how the number is written.
    return None if inside is None else each(lambda x: Real(x.value, origin) if type(x) is Real else x, inside)
