"""The sum of a series whose terms fall slowly, by the d-transformation (Levin and Sidi 1981).

It fits a model of the tail after n terms: n·aₙ times a polynomial in 1/n. A second part, with the differences of the
terms, takes in a factor such as log n. Terms are first gathered in blocks, which turns signs that alternate into terms
that fall smoothly.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from flint import arb, arb_mat, arb_poly

from identities.arithmetic.evaluation import current

Terms: TypeAlias = Callable[[int], arb]
"""By their place, from 0."""


class _Plan(NamedTuple):
    block: int
    first: int
    """The model is fitted to the sums of from `first` to three times as many blocks."""
    parts: int


_PLANS = (_Plan(2, 32, 1), _Plan(2, 64, 2), _Plan(12, 32, 1), _Plan(2, 256, 1), _Plan(2, 256, 2), _Plan(2, 2048, 1))
_DEGREE, _PROBE_DEGREE, _FEWER = 24, 10, 2
"""Of the polynomials. The error is read from a second fit, of a lower degree."""
_BITS, _PROBE_BITS = 96, 30
_ERROR_FACTOR = 16
_CONVERGENT_FALL = 1.1
"""The power of n as which the blocks must be seen to fall, at least."""
_NOISE_IN_RATE = 1e-9
_WORK_PER_ENTRY = 3


def rate_of_fall(near: tuple[float, arb], far: tuple[float, arb]) -> float:
    """The power of its position as which a size falls, between two pairs of position and size."""
    if far[1].contains(0):
        return math.inf if far[1].abs_upper() <= near[1].abs_upper().max(arb(2) ** -current().agreement) else 0
    return float((abs(near[1]) / abs(far[1])).log()) / math.log(far[0] / near[0])


@dataclass(frozen=True)
class _Blocks:
    term: Terms
    plan: _Plan
    offset: int
    """The blocks that would lie between 0 and the first term."""

    def __call__(self, n: int) -> arb:
        return sum(map(self.term, range(n * self.plan.block, (n + 1) * self.plan.block)), arb(0))

    def position(self, n: int) -> arb:
        return arb(n + 1 + self.offset)

    def factors(self, n: int) -> list[arb]:
        """Those of the polynomials, in the tail after block n."""
        x, here = self.position(n), self(n)
        return [x * here] if self.plan.parts == 1 else [x * here, x * x * (self(n + 1) - here)]

    def reciprocal(self, n: int) -> arb:
        """The variable of the polynomials, scaled to be at most 1."""
        return self.position(self.plan.first) / self.position(n)


class _Model(NamedTuple):
    total: arb
    polynomials: list[arb_poly]

    def tail(self, blocks: _Blocks, n: int) -> arb:
        pairs = zip(blocks.factors(n), self.polynomials, strict=True)
        return sum((factor * polynomial(blocks.reciprocal(n)) for factor, polynomial in pairs), arb(0))


def extrapolated(term: Terms, start: int, falling: Sequence[int]) -> arb | None:
    """`falling` is places far apart, from which on the terms have been seen to fall. None if no model fits."""
    for plan in _PLANS:
        blocks = _Blocks(term, plan, start // plan.block)
        far = [count // plan.block for count in falling if count > 4 * plan.first * plan.block]
        if falling[0] <= plan.first * plan.block and _falls_smoothly(blocks, far):
            total = _by_model(blocks, far)
            if total is not None:
                return total
    return None


def _falls_smoothly(blocks: _Blocks, far: Sequence[int]) -> bool:
    """A jump in the terms would make the rate of their fall go up, down and up again."""
    near = [blocks.plan.first * thirds // 3 for thirds in (4, 6, 9)]
    sizes = [(float(blocks.position(n)), blocks(n)) for n in (*near, *far)]
    if len(far) < 2 or any(size.contains(0) for _, size in sizes):
        return False
    rates = list(itertools.starmap(rate_of_fall, itertools.pairwise(sizes)))
    rises = [b > a for a, b in itertools.pairwise(rates) if abs(b - a) > _NOISE_IN_RATE]
    return rates[-1] > _CONVERGENT_FALL and sum(a != b for a, b in itertools.pairwise(rises)) <= 1


def _by_model(blocks: _Blocks, far: Sequence[int]) -> arb | None:
    is_probe = current().is_probe
    degree, bits = (_PROBE_DEGREE, _PROBE_BITS) if is_probe else (_DEGREE, _BITS)
    values = [blocks(n) for n in range(3 * blocks.plan.first + 1)]
    sums = list(itertools.accumulate(values))
    size = functools.reduce(arb.max, map(abs, sums))
    try:
        model, rougher = _fit(blocks, sums, degree), _fit(blocks, sums, degree - _FEWER)
    except ZeroDivisionError:
        return None
    error = _ERROR_FACTOR * abs(model.total - rougher.total) + sums[-1].rad()
    if not error < size * arb(2) ** -bits:
        return None
    for n in far:  # The model must go on explaining the terms, which may change their form.
        miss = model.tail(blocks, n) - model.tail(blocks, n + 1) - blocks(n + 1)
        if not abs(miss.mid()) * blocks.position(n) < size * arb(2) ** -(2 * bits // 3):
            return None
    return model.total + arb(0, (error + size * arb(2) ** -(bits + _DEGREE)).upper())


def _fit(blocks: _Blocks, sums: Sequence[arb], degree: int) -> _Model:
    first, count = blocks.plan.first, blocks.plan.parts * degree + 1
    nodes = [first + 2 * first * i // (count - 1) for i in range(count)]
    current().meter.spend_at_precision(_WORK_PER_ENTRY * count**2)
    rows = []
    for n in nodes:
        powers = list(itertools.accumulate([blocks.reciprocal(n)] * (degree - 1), arb.__mul__, initial=arb(1)))
        rows.append([arb(1), *(-factor * power for factor in blocks.factors(n) for power in powers)])
    solution = arb_mat(rows).solve(arb_mat([[sums[n]] for n in nodes]), algorithm="approx").mid().entries()
    return _Model(solution[0], [arb_poly(solution[i : i + degree]) for i in range(1, count, degree)])
