"""The words and figures for a claim's result."""

import math
import sys
from dataclasses import replace

from identities.arithmetic.numbers import Number, Real, Undefined
from identities.checking.claims.outcomes import (
    ClaimRecord,
    Doubt,
    Gap,
    Outcome,
    OutOfTime,
    Position,
    Refutation,
    ReturnedFalse,
    SidesFail,
    Survey,
    TooManyRejected,
    UnsettledInput,
    UsedUndefined,
    failure_kind,
)
from identities.checking.exceptions import Raised
from identities.domains.values import in_full
from identities.figures import series
from identities.relations.comparisons import Comparison
from identities.reports.notation import DIGITS, assignments, at_lines, counted, digits
from identities.result import Figure, Result

_DOUBLE_DIGITS, _MOST_DIGITS = 17, 60
_DIGITS_PAST_DIFFERENCE = 4
_ASSERTION_LINES = 12
_LEAST_PLOTTED = 5

_GAP_TEXTS = {
    Gap.PINNED: "This pinned example could not be settled: {}.",
    Gap.REGION: "Neither this ordinary input nor those round it could be settled: {}.",
    Gap.TIE: "The sides of a strict inequality agree here but clearly differ close by, so they may well be equal.",
}


def with_claim_record(blank: Result, record: ClaimRecord) -> Result:
    figures = [_margin_figure(sorted(record.margins))] if len(record.margins) >= _LEAST_PLOTTED else []
    result = replace(blank, samples=record.judgements + record.probes, figures=figures)
    if isinstance(record.conclusion, Refutation):
        result = _with_refutation(result, record.conclusion)
    else:
        result = _with_survey(result, record.conclusion, record.probes)
    if record.events:
        result.measures["events"] = {event: count / record.judgements for event, count in record.events.items()}
    return result


def _margin_figure(margins: list[float]) -> Figure:
    drawn = [
        series("margin", "points", range(len(margins)), margins),
        series("fails below", "guide", [0, len(margins) - 1], 0),
    ]
    return Figure("Margin at each input judged", "inputs, tightest first", "relative margin", drawn)


def _with_survey(result: Result, survey: Survey, probes: int) -> Result:
    return replace(
        result,
        verdict="undecided" if survey.doubt else "holds",
        evidence="; ".join(_evidence(survey, probes)),
        details=_doubt_lines(survey.doubt) if survey.doubt else [],
        measures={
            "judged": survey.judged,
            "unsettled": survey.unsettled,
            "rejected": survey.rejected,
            "margin": survey.margin if survey.margin < math.inf else None,
            "proved": survey.is_proved,
            "estimated": survey.estimated,
        },
    )


def _evidence(survey: Survey, probes: int) -> list[str]:
    inputs = counted(survey.judged, "input")
    if survey.is_complete:
        evidence = [f"{'proved' if survey.is_proved else 'checked'} by enumeration of {inputs}"]
    else:
        evidence = [f"{inputs} judged, {survey.unsettled} unsettled"]
    if probes:
        evidence.append(f"{probes:,} more searched")
    if survey.rejected:
        evidence.append(f"{survey.rejected:,} outside the premises")
    if survey.margin < math.inf:
        evidence.append(f"tightest margin {survey.margin:z.3g}")
    if survey.is_complete and survey.agreed:
        evidence.append("sides that agree to the precision tried count as equal")
    if survey.estimated:
        evidence.append("an integral's error is estimated")
    if survey.inexact_at:
        evidence.append(f"floating point enters at {survey.inexact_at}")
    if survey.was_cut_short:
        evidence.append("the time limit ended the search early")
    return evidence


def _doubt_lines(doubt: Doubt) -> list[str]:
    if isinstance(doubt, TooManyRejected):
        return [
            f"assume() rejected {doubt.rejected:,} of {counted(doubt.tried, 'input')}, and the claim held at only "
            f"{counted(doubt.held, 'distinct input')}, where a verdict needs {doubt.needed:,}. "
            "Build the premise into the domains, or solve it for one variable."
        ]
    if isinstance(doubt, OutOfTime):
        return [
            f"Time ran out when the claim had held at {counted(doubt.held, 'input')}, and a verdict needs "
            f"{doubt.needed:,}. Make its inputs cheaper, or ask for fewer with @settings(max_examples=...)."
        ]
    if isinstance(doubt, UnsettledInput):
        return [*at_lines(doubt.values), _GAP_TEXTS[doubt.gap].format(doubt.explanation)]
    return [
        *at_lines(doubt.values),
        f"{doubt.unsettled} of {counted(doubt.accepted, 'input')} could not be settled. "
        f"At this one, {doubt.explanation}.",
    ]


def _with_refutation(result: Result, refutation: Refutation) -> Result:
    outcome, values = refutation.outcome, dict(refutation.values)
    if refutation.needs_all_digits:
        values = in_full(values)
    evidence = f"counterexample after {counted(result.samples, 'input')}"
    if values:
        evidence += f": {', '.join(assignments(values))}"
    return replace(
        result,
        verdict="refuted",
        evidence=evidence,
        details=[*at_lines(values), *_failure_lines(outcome), *_grounds(refutation), *refutation.notes],
        measures={"margin": outcome.margin, "certified": refutation.is_certified, "estimated": outcome.estimated},
        counterexample=values,
    )


def _grounds(refutation: Refutation) -> list[str]:
    outcome, grounds = refutation.outcome, []
    if refutation.is_certified and outcome.failure and failure_kind(outcome.failure) is SidesFail:
        grounds.append("Rounding cannot account for it: the result is certified.")
    if outcome.inexact_at:
        grounds.append(f"This rests on floating point: exactness was lost at {outcome.inexact_at}.")
    if outcome.estimated:
        grounds.append("This rests on an integral whose error at a singular or infinite end is estimated.")
    return grounds


def _failure_lines(outcome: Outcome) -> list[str]:
    match outcome.failure:
        case SidesFail() as failure:
            return [*_sides_lines(failure, outcome.margin), _why_sides_fail(failure)]
        case ReturnedFalse(position):
            where = f" in {_which_part(position)}" if position.parts > 1 else ""
            element = f" at element {list(position.element)}" if position.element else ""
            return [f"The claim returned False{where}{element}."]
        case UsedUndefined(reason):
            return [f"The claim is undefined ({reason}), so a premise is missing."]
        case Raised(kind, message, line) if issubclass(kind, AssertionError):
            return [f"The assertion at {line} failed.", *message.splitlines()[:_ASSERTION_LINES]]
        case raised:
            return [f"The claim raised {raised}"]


def _which_part(position: Position) -> str:
    return f"relation {position.part + 1} of {position.parts}"


def _labels(failure: SidesFail) -> tuple[str, str]:
    return ("computed", "exact") if failure.comparison is Comparison.CLOSE else ("left", "right")


def _is_nan(failure: SidesFail) -> bool:
    return failure.comparison is Comparison.CLOSE and type(failure.left) is Undefined


def _sides_lines(failure: SidesFail, margin: float) -> list[str]:
    where = []
    if failure.position.parts > 1:
        where.append(_which_part(failure.position))
    if failure.position.element:
        where.append(f"element {list(failure.position.element)}")
    lines = [f"    in {', '.join(where)}"] if where else []

    if failure.comparison is Comparison.CLOSE:
        count = _DOUBLE_DIGITS
    else:
        count = min(_MOST_DIGITS, max(DIGITS, _DIGITS_PAST_DIFFERENCE - int(math.log10(abs(margin) or 1))))
    texts = "NaN" if _is_nan(failure) else digits(failure.left, count), digits(failure.right, count)
    width = max(map(len, _labels(failure))) + 2
    return lines + [f"    {label:{width}}{text}" for label, text in zip(_labels(failure), texts, strict=True)]


def _why_sides_fail(failure: SidesFail) -> str:
    if _is_nan(failure):
        return "The computed value is NaN."
    for label, side in zip(_labels(failure), (failure.left, failure.right), strict=True):
        if type(side) is Undefined:
            return f"The {label} side is undefined ({side.reason}), so a premise is missing."
    claimed = f"claim was left {failure.comparison.symbol} right"
    if failure.gap is None:
        return f"The {claimed}." if type(failure.left) is type(failure.right) else "Only one side is infinite."
    if failure.allowance is not None:
        text = f"The error is {_brief(failure.gap)}, where {_brief(failure.allowance)} is allowed."
        if abs(failure.right).nearest() < sys.float_info.min:
            text += " The exact value is too small for a double: give atol."
        return text
    if type(failure.gap) is Real and failure.gap.sign() == 0:
        return f"The sides are exactly equal, but the {claimed}."
    return f"The {claimed}, but the sides differ by {_brief(failure.gap)}."


def _brief(x: Number) -> str:
    return digits(x, 3).replace("…", "")
