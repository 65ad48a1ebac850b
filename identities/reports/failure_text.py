"""The lines that say how a claim fails at its counterexample, and on what grounds."""

import math
import sys

import numpy as np

from identities.arithmetic.numbers import Infinity, Number, Real, Undefined
from identities.checking.claims.outcomes import (
    Outcome,
    Position,
    Refutation,
    ReturnedFalse,
    SidesFail,
    UsedUndefined,
    failure_kind,
)
from identities.checking.exceptions import Raised
from identities.relations.comparisons import Accuracy
from identities.reports.notation import DIGITS, brief, digits

_DOUBLE_DIGITS, _MOST_DIGITS = 17, 60
_DIGITS_PAST_DIFFERENCE = 4
_MESSAGE_LINES, _MESSAGE_WIDTH = 12, 200
_TINY_MARGIN, _TINY_GAP = 1e-5, 1e-9
"""Below either, a gap between floats may be rounding, even in single precision."""

_MAY_BE_ROUNDING = "To allow for it, call the floating-point code through floating(), or test it with accurate()."


def failure_lines(refutation: Refutation) -> list[str]:
    return [*_what_failed(refutation.outcome), *_how_badly(refutation), *_grounds(refutation)]


def _what_failed(outcome: Outcome) -> list[str]:
    has_raw_floats = bool(outcome.inexact_at) and outcome.float_type is None
    advice = [f"If it compares floats, this may be rounding. {_MAY_BE_ROUNDING}"] if has_raw_floats else []
    match outcome.failure:
        case SidesFail() as failure:
            lines = [*_sides_lines(failure, outcome.margin), *_why_sides_fail(failure)]
            if has_raw_floats and _is_tiny(failure, outcome.margin):
                lines.append(f"A gap this small may be rounding. {_MAY_BE_ROUNDING}")
            return lines
        case ReturnedFalse(position):
            where = f" in {_which_part(position)}" if position.parts > 1 else ""
            element = f" at element {list(position.element)}" if position.element else ""
            return [f"The claim returned False{where}{element}.", *advice]
        case UsedUndefined(reason, is_nan=True):
            return [f"Floating-point code gave {reason}, which the claim then compared or converted."]
        case UsedUndefined(reason):
            return [f"The claim is undefined ({reason}), so a premise is missing."]
        case Raised(kind, message, line, traceback) if issubclass(kind, AssertionError):
            return [f"The assertion at {line} failed.", *traceback, *_cut(message), *advice]
        case Raised(traceback=traceback) as raised:
            return [*_cut(f"The claim raised {raised}"), *traceback]
    return []


def _cut(message: str) -> list[str]:
    lines = message.strip("\n").splitlines()[:_MESSAGE_LINES]
    return [line if len(line) <= _MESSAGE_WIDTH else f"{line[:_MESSAGE_WIDTH]}…" for line in lines]


def _is_tiny(failure: SidesFail, margin: float) -> bool:
    if failure.gap is None or failure.comparison.tests_floats:
        return False
    return abs(margin) < _TINY_MARGIN or failure.gap.nearest() < _TINY_GAP


def _how_badly(refutation: Refutation) -> list[str]:
    lines, worst = [], refutation.worst
    if worst is not None and worst.gap is not None and worst.allowance is not None and worst.excess != math.inf:
        lines.append(
            f"The worst error seen was {brief(worst.gap / worst.allowance)} times its allowance: "
            f"{_side_text(worst, 'computed', worst.left, DIGITS)} for {digits(worst.right)}."
        )
    if (decades := refutation.passed_decades) is not None:
        lines.append(
            f"Only extreme inputs fail. None did whose numbers are all 0 or between 1e-{decades} and 1e{decades} in "
            "size: narrow the domains if that is enough."
        )
    return lines


def _grounds(refutation: Refutation) -> list[str]:
    outcome, grounds = refutation.outcome, []
    failure = outcome.failure
    if refutation.is_certified and failure and failure_kind(failure) is SidesFail:
        grounds.append("Rounding cannot account for it: the result is certified.")
    if outcome.float_type is not None:
        grounds.append(f"This rests on floating point: the code under test is at {outcome.inexact_at}.")
    elif outcome.inexact_at:
        grounds.append(f"This rests on floating point: exactness was lost at {outcome.inexact_at}.")
    if outcome.summed:
        grounds.append("This rests on a series whose tail is estimated.")
    elif outcome.estimated:
        grounds.append("This rests on an integral whose error at a singular or infinite end is estimated.")
    return grounds


def _which_part(position: Position) -> str:
    return f"relation {position.part + 1} of {position.parts}"


def _labelled(failure: SidesFail) -> list[tuple[str, Number]]:
    labels = ("computed", "exact") if failure.comparison.tests_floats else ("left", "right")
    return list(zip(labels, (failure.left, failure.right), strict=True))


def _sides_lines(failure: SidesFail, margin: float) -> list[str]:
    where = []
    if failure.position.parts > 1:
        where.append(_which_part(failure.position))
    if failure.position.element:
        where.append(f"element {list(failure.position.element)}")
    lines = [f"    in {', '.join(where)}"] if where else []

    if failure.comparison.tests_floats:
        count = _DOUBLE_DIGITS
    else:
        count = min(_MOST_DIGITS, max(DIGITS, _DIGITS_PAST_DIFFERENCE - int(math.log10(abs(margin) or 1))))
    width = max(len(label) for label, _ in _labelled(failure)) + 2
    for label, side in _labelled(failure):
        lines.append(f"    {label:{width}}{_side_text(failure, label, side, count)}")
    return lines


def _side_text(failure: SidesFail, label: str, side: Number, count: int) -> str:
    """A computed float is printed as NumPy prints it."""
    if type(side) is Undefined and side.is_from_floats:
        return "NaN"
    if label == "computed" and type(side) is Real:
        name = failure.accuracy.float_type.name if failure.accuracy else "float64"
        return str(np.dtype(name).type(side.nearest()))
    return digits(side, count)


def _why_sides_fail(failure: SidesFail) -> list[str]:
    for label, side in _labelled(failure):
        if type(side) is Undefined and not side.is_from_floats:
            return [f"The {label} side is undefined ({side.reason}), so a premise is missing."]
    for label, side in _labelled(failure):
        if type(side) is Undefined:
            source = f"Floating-point code gave {side.reason}, and so the {label} side is NaN."
            return ["The computed value is NaN." if label == "computed" else source]
    claimed = f"claim was left {failure.comparison.symbol} right"
    if failure.gap is None:
        are_both_infinite = type(failure.left) is Infinity and type(failure.right) is Infinity
        return [f"The {claimed}." if are_both_infinite else "Only one side is infinite."]
    if failure.allowance is not None:
        error = f"The error is {brief(failure.gap)}, where {brief(failure.allowance)} is allowed."
        if failure.accuracy is not None and type(failure.gap) is Real:
            return [error, _digits_lost(failure.gap, failure.accuracy)]
        return [error, *_advice_on_atol(failure.right, failure.gap, failure.allowance)]
    if type(failure.gap) is Real and failure.gap.sign() == 0:
        return [f"The sides are exactly equal, but the {claimed}."]
    return [f"The {claimed}, but the sides differ by {brief(failure.gap)}."]


def _advice_on_atol(exact: Number, error: Number, allowance: Number) -> list[str]:
    """Only where there is no atol, and a small one would do."""
    size, gap = abs(exact).nearest(), error.nearest()
    if size >= sys.float_info.min or allowance.nearest() >= sys.float_info.min or gap >= _TINY_GAP:
        return []
    if gap < sys.float_info.min:
        return ["The exact value is too small for a double: give atol."]
    return ["Next to 0 no rtol allows any error: give atol, or use accurate()."]


def _digits_lost(error: Real, accuracy: Accuracy) -> str:
    kind, rounding = accuracy.float_type, accuracy.rounding.real_ball
    by_code, by_problem = (float((x.real_ball / rounding).log_base(10)) for x in (error, accuracy.unit))
    allowed = f"{accuracy.lost_digits:.1f} more are allowed"
    if by_problem >= kind.digits:
        beyond = f"{by_code - by_problem:.1f} digits more, where {accuracy.lost_digits:.1f} are allowed"
        return f"Rounding the inputs can move the exact value by {brief(accuracy.unit)}. The code lost {beyond}."
    lost = "all" if by_code >= kind.digits else f"{by_code:.1f}"
    return (
        f"The code lost {lost} of the {kind.digits:.0f} digits of {kind.name}. "
        f"The problem itself loses {max(by_problem, 0):.1f}, and {allowed}."
    )
