"""Decides one relation from the balls of its sides."""

import enum
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from flint import arb

from identities.arithmetic.comparison import Ordered, agree, agree_next_to_one, are_alike, as_ordered, certain_order
from identities.arithmetic.evaluation import current
from identities.arithmetic.float_types import DOUBLE
from identities.arithmetic.functions.primitive import complex_ball
from identities.arithmetic.numbers import LARGEST_DOUBLE, Complex, Infinity, Number, Real, Undefined, without_slopes
from identities.relations.comparisons import Comparison, Relation, Tolerance


class Standing(enum.IntEnum):
    """From the best to the worst. A whole takes the standing of its worst part."""

    PROVEN = 0
    AGREES = 1
    """The sides overlap, and are narrow enough to count as equal."""
    FAINT = 2
    """Open, but any gap between the sides is of an extreme size."""
    TIED = 3
    """The same, for a strict inequality."""
    OPEN = 4
    VIOLATED = 5

    @property
    def is_unsettled(self) -> bool:
        return Standing.AGREES < self < Standing.VIOLATED


class Assessment(NamedTuple):
    standing: Standing
    margin: float
    """(larger side − smaller side) / (sum of their sizes), as the relation orders them: negative where it fails."""

    @property
    def severity(self) -> tuple[Standing, float]:
        return self.standing, -self.margin


GROSS_VIOLATION = Assessment(Standing.VIOLATED, -1.0)


@dataclass(frozen=True)
class WorstElement:
    assessment: Assessment
    relation: Relation
    element: tuple[int, ...]


def _standing(comparison: Comparison, smaller: Ordered, larger: Ordered) -> Standing:
    order = certain_order(smaller, larger)
    if order is None:
        if not comparison.is_strict and are_alike(smaller, larger):
            return Standing.AGREES
        if agree_next_to_one(smaller, larger):
            return Standing.TIED if comparison.is_strict else Standing.FAINT
        return Standing.OPEN
    if order == 0:
        return Standing.VIOLATED if comparison.is_strict else Standing.PROVEN
    return Standing.PROVEN if order < 0 and comparison.is_inequality else Standing.VIOLATED


def _margin(smaller: Ordered, larger: Ordered) -> float:
    if type(smaller) is not Real or type(larger) is not Real:
        return -float(certain_order(smaller, larger) or 0)
    gap = Real(larger.value - smaller.value).real_ball
    if gap.contains(0):
        return 0.0 if gap.is_finite() else math.inf
    return float(gap.mid() / (abs(smaller.real_ball.mid()) + abs(larger.real_ball.mid())))


def _assess_close(computed: Number, exact: Number, tolerance: Tolerance) -> Assessment:
    """The margin is that of the error against its allowance."""
    if type(computed) is Infinity:  # That is right only where the exact value overflows a double too.
        standing = _standing(Comparison.AT_MOST, LARGEST_DOUBLE, as_ordered(computed.direction * exact))
        return GROSS_VIOLATION if standing is Standing.VIOLATED else Assessment(standing, 1.0)
    if type(exact) is Infinity:
        return GROSS_VIOLATION
    error, allowance = abs(computed - exact), as_ordered(tolerance.allowance(exact))
    if type(error) is not Real:
        return GROSS_VIOLATION
    standing, evaluation = _standing(Comparison.AT_MOST, error, allowance), current()
    if standing is Standing.AGREES and not evaluation.findings.float_entered_at and _may_hide_digits(error):
        standing = Standing.FAINT  # What cancellation hides at this precision may still be a double of full accuracy.
    return Assessment(standing, 1.0 if error.sign() == 0 else _margin(error, allowance))


def _may_hide_digits(error: Real) -> bool:
    """`floating` lowers the bar for agreement, but its result is taken as it is here, and blurs nothing."""
    evaluation = current()
    if evaluation.is_first_try:
        return True
    if not evaluation.findings.type_under_test or evaluation.findings.integrated:
        return False
    return not error.real_ball.rad() < DOUBLE.smallest_normal


def _assess_complex(a: Number, b: Number) -> Assessment:
    """For an equality."""
    parts = ((a.real, b.real), (a.imag, b.imag))
    standing = max(_standing(Comparison.EQUAL, as_ordered(x), as_ordered(y)) for x, y in parts)
    if any(type(x) is Infinity for pair in parts for x in pair):
        return GROSS_VIOLATION if standing is Standing.VIOLATED else Assessment(standing, 0.0)
    if standing.is_unsettled:
        # One part may be 0 by cancellation, and is judged next to the whole.
        distance, size = abs(a - b), abs(a)
        if type(distance) is Real and type(size) is Real and agree(distance + size, size) and distance.sign() is None:
            standing = Standing.AGREES
    total, beyond = as_ordered(abs(a) + abs(b)), as_ordered(abs(a) + abs(b) + abs(a - b))
    return Assessment(standing, -abs(_margin(total, beyond)))


def assess_element(relation: Relation, a: Number, b: Number) -> Assessment:
    a, b, comparison = without_slopes(a), without_slopes(b), relation.comparison
    if type(a) is Undefined or type(b) is Undefined:
        return GROSS_VIOLATION
    if relation.tolerance is not None:
        return _assess_close(a, b, relation.tolerance)
    if type(a) is Complex or type(b) is Complex:
        return _assess_complex(a, b)
    smaller, larger = as_ordered(a), as_ordered(b)
    if comparison.is_left_larger:
        smaller, larger = larger, smaller
    margin = _margin(smaller, larger)
    return Assessment(_standing(comparison, smaller, larger), margin if comparison.is_inequality else -abs(margin))


def _agreeing_in_norm(relation: Relation, elements: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The result of `floating` is known relative to its largest entry, so a small entry is judged next to that too."""
    if not elements:
        return []
    sides = [[complex_ball(without_slopes(x)) for x in side.flat] for side in (relation.left, relation.right)]
    size = max((ball.abs_lower() for side in sides for ball in side if ball is not None), default=arb(0))
    if any(all(ball is not None and ball.is_zero() for ball in side) for side in sides):  # It is a residual.
        size = size.max(arb(current().findings.largest_under_test))
    widest = size * arb(2) ** -current().agreement

    def is_narrow(x: Number) -> bool:
        ball = complex_ball(without_slopes(x))
        return ball is not None and ball.rad() <= widest

    return [at for at in elements if is_narrow(relation.left[at]) and is_narrow(relation.right[at])]


def assess(relation: Relation) -> WorstElement | None:
    """None for empty arrays."""
    assessed = {
        at: assess_element(relation, relation.left.item(at), relation.right.item(at))
        for at in np.ndindex(relation.left.shape)
    }
    if not assessed:
        return None
    if current().findings.type_under_test and not (relation.tolerance or relation.comparison.is_strict):
        open_ones = [at for at in assessed if assessed[at].standing.is_unsettled]
        for at in _agreeing_in_norm(relation, open_ones):
            assessed[at] = Assessment(Standing.AGREES, 0.0)
    worst = max(assessed, key=lambda at: assessed[at].severity)
    return WorstElement(assessed[worst], relation, worst)
