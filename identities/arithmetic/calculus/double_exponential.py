"""A quick estimate of an integral: the tanh-sinh rule, or exp-sinh for an infinite end (Takahasi and Mori 1974)."""

import functools
from collections.abc import Callable

from flint import arb, ctx

from identities.arithmetic.calculus.integrand import (
    GUARD_BITS,
    PROBE_BITS,
    Integrand,
    Ray,
    is_approximate,
    is_regular,
    wanted_bits,
)
from identities.arithmetic.comparison import Ordered
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import HUGE, ONE, Real

_NODES_PER_UNIT = 2**12
"""On the finest level. A node is named by its index on that level."""
_FIRST_SPACING = _NODES_PER_UNIT // 4
_FINEST_AT_FIRST = 8
"""The finest spacing, except for dense sampling at a higher precision."""
_LEAST_REACH, _MOST_REACH = 2 * _NODES_PER_UNIT, 16 * _NODES_PER_UNIT
"""How far the nodes go each way."""
_DENSE_REACH = 3 * _NODES_PER_UNIT
"""Out to distances of about 1e7."""
_APPROXIMATE_BITS = 44
"""The accuracy to aim for where the integrand is known to only 12 digits."""
_DIGITS_GROWTH = 1.5
"""Each level about doubles the correct digits; count on this many times."""
_SLACK_BITS = 8
"""How far short of the accuracy aimed for the result may fall."""

_Terms = dict[int, arb]


@functools.lru_cache(maxsize=20_000)
def _node(index: int, precision: int) -> tuple[arb, arb]:
    """e^u and du/dt, for u = (π/2) sinh t at a node t. The grid is shifted to miss the middle."""
    t = (arb(index) + arb(1) / 3) / _NODES_PER_UNIT
    return (arb.pi() / 2 * t.sinh()).exp().mid(), (arb.pi() / 2 * t.cosh()).mid()


@functools.lru_cache(maxsize=20_000)
def _node_between(index: int, precision: int) -> tuple[arb, arb]:
    """The distance of a node from the nearer end of a range of length 1, and its weight."""
    growth, speed = _node(index, precision)
    odds = growth * growth if index < 0 else 1 / (growth * growth)
    distance = (odds / (1 + odds)).mid()
    return distance, 2 * speed * distance * (1 - distance)


def _term_function(f: Integrand, a: Real, b: Ordered) -> Callable[[int], arb]:
    """The weighted value of f at each node."""
    if type(b) is not Real:
        ray = Ray(f, a, ONE)

        def to_infinity(index: int) -> arb:
            growth, speed = _node(index, ctx.prec)
            return ray.sharp(growth) * growth * speed

        return to_infinity

    step = b - a
    up, down = Ray(f, a, step), Ray(f, b, -step, keeps_distance=not is_regular(f, b, step))

    def between(index: int) -> arb:
        distance, weight = _node_between(index, ctx.prec)
        return weight * (up.sharp(distance) if index < 0 else -down.sharp(distance))

    return between


def _bits() -> int:
    if current().is_probe:
        return PROBE_BITS
    return _APPROXIMATE_BITS if is_approximate() else wanted_bits()


def estimate(f: Integrand, a: Real, b: Ordered, is_dense: bool = False) -> arb | None:
    """The integral with its estimated error, or None if the rule does not converge.

    A dense estimate goes on to the finest level everywhere, however settled it seems, to look for narrow peaks.
    """
    finest = 1 if is_dense and not current().is_first_try else _FINEST_AT_FIRST
    term, bits = _term_function(f, a, b), _bits()
    with ctx.workprec(bits + GUARD_BITS):
        tolerance, terms = arb(2) ** -bits, {0: term(0)}
        reach = _DENSE_REACH if is_dense else _LEAST_REACH
        left, right = (_walk_out(term, terms, side, tolerance, reach) for side in (-1, 1))
        if left is None or right is None:
            return None
        allowed, spacing, previous = tolerance * 2**_SLACK_BITS, _FIRST_SPACING, None
        while spacing >= finest:
            total = sum(terms.values(), arb(0)) * spacing / _NODES_PER_UNIT
            size = sum((x.abs_upper() for x in terms.values()), arb(0)).upper() * spacing / _NODES_PER_UNIT
            if not total.is_finite() or (size.is_zero() and not is_dense):
                return None
            if previous is not None and (spacing == finest or not is_dense):
                error = ((total.mid() - previous.mid()).abs_upper() / size).upper() ** _DIGITS_GROWTH
                if error < allowed and not (is_dense and size < 1 / HUGE):
                    return total + arb(0, (error + allowed) * size + (left + right))
            previous, spacing = total, spacing // 2
            if spacing >= finest:
                _refine(term, terms, spacing, negligible=arb(0) if is_dense else size * tolerance)
    return None


def _refine(term: Callable[[int], arb], terms: _Terms, spacing: int, negligible: arb) -> None:
    """Add the nodes on either side of each one that matters."""
    live = [index for index, x in terms.items() if not x.abs_upper() < negligible]
    for index in sorted({index + side * spacing for index in live for side in (-1, 1)}):
        terms[index] = term(index)


def _walk_out(term: Callable[[int], arb], terms: _Terms, side: int, tolerance: arb, least: int) -> arb | None:
    """Add terms outwards until they fall and are negligible. Returns a bound on the rest, or None if they never do."""
    largest = last = terms[0].abs_upper()
    for reach in range(_FIRST_SPACING, _MOST_REACH, _FIRST_SPACING):
        value = term(side * reach)
        if not value.is_finite():  # The end itself is blurred, as π is: stop where the terms are small already.
            return last if last < largest * arb(2) ** -(current().agreement + _SLACK_BITS) else None
        terms[side * reach], size = value, value.abs_upper()
        has_underflowed = is_approximate() and value.contains(0)
        if (size <= last or has_underflowed) and size <= largest * tolerance and reach >= least:
            return size
        largest, last = largest.max(size).upper(), size
    return None
