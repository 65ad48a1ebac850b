"""Roots of a function of one variable that can only be sampled: exactly where it is simple, and else roughly."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

Function: TypeAlias = Callable[[Fraction], Fraction | None]
"""None where it cannot be evaluated."""

SAMPLES = (Fraction(3, 7), Fraction(9, 11), Fraction(17, 13), Fraction(23, 5))
"""Numbers that are unlikely to be special to a premise."""

_FARTHEST_DOUBLINGS = 1024
_HALVINGS = 24
_NEAR_ENOUGH = Fraction(1, 10**9)


def sampled(function: Function, count: int) -> list[Fraction] | None:
    values = []
    for x in SAMPLES[:count]:
        value = function(x)
        if value is None:
            return None
        values.append(value)
    return values


def degree(values: list[Fraction]) -> int:
    """Of the polynomial through values at the samples."""
    differences, order = values, 0
    while len(set(differences)) > 1:
        order += 1
        pairs = enumerate(itertools.pairwise(differences))
        differences = [(after - before) / (SAMPLES[i + order] - SAMPLES[i]) for i, (before, after) in pairs]
    return order


def linear_root(values: list[Fraction]) -> Fraction | None:
    (x0, x1), (y0, y1) = SAMPLES[:2], values[:2]
    return None if y0 == y1 else x0 - y0 * (x1 - x0) / (y1 - y0)


def fractional_root(values: list[Fraction]) -> Fraction | None:
    """Of (ax + b)/(cx + d), which is linear once its denominator is cleared. It keeps cross-ratios."""
    (x0, x1, x2), (y0, y1, y2) = SAMPLES[:3], values[:3]
    first, second = y0 * (y1 - y2) * (x1 - x0), y2 * (y1 - y0) * (x1 - x2)
    return None if first == second else (first * x2 - second * x0) / (first - second)


def _parabola(values: list[Fraction]) -> tuple[Fraction, Fraction, Fraction]:
    (x0, x1, x2), (y0, y1, y2) = SAMPLES[:3], values[:3]
    slope = (y1 - y0) / (x1 - x0)
    a = ((y2 - y1) / (x2 - x1) - slope) / (x2 - x0)
    return a, slope - a * (x0 + x1), y0 - slope * x0 + a * x0 * x1


def _square_root(x: Fraction) -> Fraction:
    """Exact for a square, and else good to about 64 bits."""
    return Fraction(math.isqrt(x.numerator * x.denominator << 128), x.denominator << 64)


def quadratic_roots(values: list[Fraction], must_be_exact: bool) -> list[Fraction]:
    """The larger first."""
    a, b, c = _parabola(values)
    if a == 0:
        return [-c / b] if b else []
    discriminant = b * b - 4 * a * c
    if discriminant < 0:
        return []
    root = _square_root(discriminant)
    if must_be_exact and root * root != discriminant:
        return []
    return sorted({(-b + root) / (2 * a), (-b - root) / (2 * a)}, reverse=True)


def positive_root(function: Function) -> Fraction | None:
    """To about six digits, at any order of magnitude."""
    values = sampled(function, 3)
    if values is None:
        return None
    for guess in quadratic_roots(values, must_be_exact=False):
        there = function(guess) if guess > 0 else None
        if there is not None and abs(there) <= _NEAR_ENOUGH * min(map(abs, values)):
            return guess

    def has_crossed(exponent: float) -> bool:
        value = function(_scaled(exponent))
        return value is not None and (value > 0) != (values[1] > 0)

    for reach in (2.0**i for i in range(_FARTHEST_DOUBLINGS.bit_length())):
        for beyond in (-reach, reach):
            if has_crossed(beyond):
                before = 0.0
                for _ in range(_HALVINGS):
                    middle = (before + beyond) / 2
                    before, beyond = (before, middle) if has_crossed(middle) else (middle, beyond)
                return _scaled(beyond)
    return None


def _scaled(exponent: float) -> Fraction:
    whole = math.floor(exponent)
    return SAMPLES[1] * Fraction(2) ** whole * Fraction(2 ** (exponent - whole))
