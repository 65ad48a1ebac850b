"""`series`: the sum of infinitely many terms.

It first looks at terms far ahead, at ever larger steps, to see that they fall. If they soon become negligible, it adds
them up until then. Otherwise `extrapolation` estimates the tail.
"""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple, overload

from flint import arb

from identities.annotations import Array, RealNumber, Scalar
from identities.arithmetic.calculus.bounding import carefully_if_idle, is_bounding
from identities.arithmetic.calculus.extrapolation import Terms, extrapolated, rate_of_fall
from identities.arithmetic.calculus.integrand import PROBE_BITS, Integrand, wanted_bits
from identities.arithmetic.calculus.linearity import by_linearity
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import UNKNOWN, Real, as_index
from identities.errors import StatementError, TooLarge, Unsettled

_FIRST_LOOK, _LOOK_GROWTH = 8, 1.5
_NEAR_REACH, _FAR_REACH = 2**13, 2**20
"""How far ahead to look, once the terms are negligible and while they are not."""
_REACH_PAST_A_RISE, _LEAST_PAST_A_RISE = 16, 3
_COSTLY_TERM = 4000
"""The work of a term after which none further ahead is looked at."""
_FEW_TERMS, _MOST_TERMS = 400, 200_000
"""To add up before, and after, trying to extrapolate."""
_LEAST_TERMS_BEFORE_ZEROS, _LEAST_TERMS_IF_ALL_ZERO = 256, 2048
_TAIL_FACTOR = 4
_FAST_FALL = 2
"""The power of k as which terms must fall, at least, for the last one seen to bound all those beyond."""
_LEAST_FALL = 0.1
"""The same, for them to be seen to tend to 0."""


@overload
def series(f: Callable[[int], RealNumber], start: int = 0) -> Scalar: ...
@overload
def series(f: Callable[[int], complex], start: int = 0) -> complex: ...
@overload
def series(f: Callable[[int], Array], start: int = 0) -> Array: ...
def series(f: Callable[..., object], start: int = 0) -> object:
    """The sum of `f(k)` over the integers from `start` on, to about 30 digits.

    The tail is estimated, and the report says so. The terms may fall as slowly as 1/k², or alternate. Unless they are
    seen to fall fast enough, the input is unsettled.

    Args:
        f: A function of an exact integer.
        start: The first integer.

    Example:
        >>> @claim
        ... def basel_problem():
        ...     return equal(series(lambda k: 1 / k**2, start=1), pi**2 / 6)
    """
    with carefully_if_idle():
        return _series(f, start)


def _series(f: Callable[..., object], start: int) -> object:
    try:
        first = as_index(start)
    except TypeError:
        raise StatementError(f"series(f, start={start!r}) needs an integer to start from.") from None
    current().findings.note_series()
    return by_linearity(functools.partial(_sum, first), f, lambda: UNKNOWN)


class _Look(NamedTuple):
    """At a term far ahead and the one after it, since every other term may be 0."""

    place: int
    """The count of the terms before it."""
    size: arb


def _sum(start: int, f: Integrand) -> Real:
    @functools.cache
    def term(i: int) -> arb:
        value = f(as_number(start + i))  # type: ignore[arg-type]
        if value.is_continued or is_bounding():
            raise Unsettled("a series cannot be bounded inside an integral")
        return value.real_ball

    bits = PROBE_BITS if current().is_probe else wanted_bits()
    looks = _look_ahead(term, bits)
    falling = looks[_last_rise(looks) :]
    if len(falling) <= _LEAST_PAST_A_RISE or not all(look.size.is_finite() for look in looks):
        return UNKNOWN
    rate = rate_of_fall(falling[-2], falling[-1])
    total = None
    if rate > _FAST_FALL:
        total = _added_up(term, falling, bits, min(max(_FEW_TERMS, _REACH_PAST_A_RISE * falling[0].place), _MOST_TERMS))
    if total is None and rate > _LEAST_FALL:
        total = extrapolated(term, max(start, 0), [look.place for look in falling])
    if total is None and rate > _FAST_FALL:
        total = _added_up(term, falling, bits, _MOST_TERMS)
    return UNKNOWN if total is None else Real(total)


def _look_ahead(term: Terms, bits: int) -> list[_Look]:
    looks: list[_Look] = []
    meter, count, reach = current().meter, _FIRST_LOOK, _FAR_REACH
    largest = max(term(i).abs_upper() for i in range(_FIRST_LOOK))
    while count <= reach:
        before = meter.work
        try:
            size = abs(term(count)).max(abs(term(count + 1)))
        except TooLarge:
            break
        looks.append(_Look(count, size))
        if meter.work - before > 2 * _COSTLY_TERM or not size.is_finite():
            break
        largest = largest.max(size.upper())
        is_negligible = size * count <= largest * arb(2) ** (-2 * bits)
        past_rise = _REACH_PAST_A_RISE * looks[_last_rise(looks)].place
        reach = min(max(_NEAR_REACH, past_rise), _FAR_REACH) if is_negligible else _FAR_REACH
        count = int(count * _LOOK_GROWTH)
    return looks


def _last_rise(looks: list[_Look]) -> int:
    return max((i for i in range(1, len(looks)) if looks[i].size > looks[i - 1].size), default=0)


def _added_up(term: Terms, falling: list[_Look], bits: int, most: int) -> arb | None:
    """None unless the tail is negligible within `most` terms."""
    spans = [a.size.abs_upper() * (b.place - a.place) for a, b in itertools.pairwise(falling)]
    spans.append(falling[-1].size.abs_upper() * falling[-1].place)
    tails = [_TAIL_FACTOR * tail for tail in itertools.accumulate(reversed(spans))][::-1]
    stops = [(look.place, tail) for look, tail in zip(falling, tails, strict=True) if look.place <= most]
    tolerance = arb(2) ** -bits
    guess = sum((term(i).abs_upper() for i in range(_FIRST_LOOK)), falling[0].size.abs_upper() * falling[0].place)
    if not (stops and stops[-1][1] <= guess * tolerance):
        return None
    total, size, added = arb(0), arb(0), 0
    for count, tail in stops:
        end = count
        if tail.is_zero():  # Terms that are mostly 0 may hide between two looks.
            end = max(count, _LEAST_TERMS_IF_ALL_ZERO if guess.is_zero() else _LEAST_TERMS_BEFORE_ZEROS)
        for i in range(added, end):
            total, size = total + term(i), size + term(i).abs_upper()
        current().meter.spend(end - added)
        added = end
        if tail <= tolerance * total.abs_lower().max(tolerance * size):
            break
    return total + arb(0, tail.upper())
