"""Decide one relation from the balls of its sides, and describe it where it fails."""

import enum
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb

from identities.arithmetic.comparison import agree, certain_order, plain
from identities.arithmetic.evaluation import state
from identities.arithmetic.numbers import Complex, Infinity, Real, Undefined, binary_value
from identities.domains.cells import LARGEST
from identities.relations.comparisons import Relation
from identities.reports.notation import digits


class Standing(enum.IntEnum):
    """From the best to the worst. A whole takes the standing of its worst part."""

    PROVEN = 0
    AGREES = 1
    """The sides overlap, and are narrow enough to count as equal."""
    OPEN = 2
    VIOLATED = 3


@dataclass(frozen=True)
class Finding:
    """The worst element of a relation."""

    standing: Standing
    margin: float
    """(larger side − smaller side) / (sum of their sizes), as the relation orders them: negative where it fails."""
    relation: Relation
    index: tuple[int, ...]


def _order(symbol: str, a: Any, b: Any) -> Standing:
    """For real or infinite sides, and `symbol` one of =, ≤, <."""
    order = certain_order(a, b)
    if order is None:
        return Standing.AGREES if symbol != "<" and not (a.rank or b.rank) and agree(a, b) else Standing.OPEN
    return Standing.PROVEN if order in {"=": (0,), "≤": (-1, 0), "<": (-1,)}[symbol] else Standing.VIOLATED


def _margin(a: Any, b: Any) -> float:
    if a.rank or b.rank:
        return -float(certain_order(a, b) or 0)
    gap = Real(b.value - a.value).ball
    if gap.contains(0):
        return 0.0 if gap.is_finite() else math.inf
    return float(gap.mid() / (abs(a.ball.mid()) + abs(b.ball.mid())))


def _close(computed: Any, exact: Any, relation: Relation) -> tuple[Standing, float]:
    """The margin is that of the error against its allowance."""
    if Infinity in (type(computed), type(exact)):
        sign = getattr(computed, "direction", 0)
        standing = _order("≤", binary_value(LARGEST), sign * exact) if sign else Standing.VIOLATED
        return standing, -1.0 if standing is Standing.VIOLATED else 1.0
    error, allowance = abs(computed - exact), relation.atol + relation.rtol * abs(exact)
    if type(error) is not Real:
        return Standing.VIOLATED, -1.0
    standing = _order("≤", error, allowance)
    if standing is Standing.AGREES and state.precision < 1000 and not state.inexact:
        standing = Standing.OPEN  # What cancellation hides at this precision may still be a double of full accuracy.
    return standing, 1.0 if error.sign() == 0 else _margin(error, allowance)


def assess_element(relation: Relation, a: Any, b: Any) -> tuple[Standing, float]:
    a, b, symbol = plain(a), plain(b), relation.symbol
    if Undefined in (type(a), type(b)):
        return Standing.VIOLATED, -1.0
    if symbol == "≈":
        return _close(a, b, relation)
    if Complex in (type(a), type(b)):
        standing = max(_order("=", a.real, b.real), _order("=", a.imag, b.imag))
        if standing is Standing.OPEN and agree(abs(a - b) + abs(a), abs(a)) and abs(a - b).sign() is None:
            standing = Standing.AGREES  # One part may be 0 by cancellation, and is judged next to the whole.
        return standing, -abs(_margin(abs(a) + abs(b), abs(a) + abs(b) + abs(a - b)))
    if symbol in "≥>":
        a, b, symbol = b, a, "≤" if symbol == "≥" else "<"
    return _order(symbol, a, b), -abs(_margin(a, b)) if symbol == "=" else _margin(a, b)


def assess(relation: Relation) -> Finding | None:
    """The worst element, or None for empty arrays."""
    findings = (
        Finding(*assess_element(relation, relation.left[index], relation.right[index]), relation, index)
        for index in np.ndindex(relation.left.shape)
    )
    return max(findings, key=severity, default=None)


def severity(finding: Finding) -> tuple[Standing, float]:
    return finding.standing, -finding.margin


def describe(finding: Finding, position: str) -> tuple[str, list[str]]:
    """The kind of a violation, and the lines that show it."""
    relation = finding.relation
    a, b = plain(relation.left[finding.index]), plain(relation.right[finding.index])
    labels = ("computed", "exact") if relation.symbol == "≈" else ("left", "right")
    where = ", ".join(filter(None, [position, f"element {list(finding.index)}" * bool(finding.index)]))
    shown = 17 if relation.symbol == "≈" else min(60, max(12, 4 - int(math.log10(abs(finding.margin) or 1))))
    width = len(max(labels, key=len)) + 2
    texts = ["NaN" if relation.symbol == "≈" and type(a) is Undefined else digits(a, shown), digits(b, shown)]
    lines = [f"    in {where}"] * bool(where) + [f"    {n:{width}}{t}" for n, t in zip(labels, texts, strict=True)]
    if texts[0] == "NaN":
        return "sides", [*lines, "The computed value is NaN."]
    for label, side in zip(labels, (a, b), strict=True):
        if type(side) is Undefined:
            return "undefined", [*lines, f"The {label} side is undefined ({side.reason}), so a premise is missing."]
    return "sides", [*lines, _grounds(relation, a, b)]


def _grounds(relation: Relation, a: Any, b: Any) -> str:
    if Infinity in (type(a), type(b)):
        return (
            "Only one side is infinite." if type(a) is not type(b) else f"The claim was left {relation.symbol} right."
        )
    gap = abs(a - b)
    if relation.symbol == "≈":
        allowance = relation.atol + relation.rtol * abs(b)
        underflow = " The exact value is too small for a double: give atol." * bool(abs(b).ball < arb(2) ** -1022)
        return f"The error is {_brief(gap)}, where {_brief(allowance)} is allowed.{underflow}"
    if gap.sign() == 0:
        return f"The sides are exactly equal, but the claim was left {relation.symbol} right."
    return f"The claim was left {relation.symbol} right, but the sides differ by {_brief(gap)}."


def _brief(x: Any) -> str:
    return digits(x, 3).replace("…", "")
