"""The words and figures for a claim's result."""

import math
from dataclasses import replace

from identities.checking.claims.outcomes import (
    ClaimRecord,
    Doubt,
    Gap,
    OutOfTime,
    Refutation,
    Survey,
    TooManyRejected,
    UnsettledInput,
)
from identities.domains.values import in_full
from identities.reports.failure_text import failure_lines
from identities.reports.notation import assignments, at_lines, counted
from identities.result import Result

_GAP_TEXTS = {
    Gap.PINNED: "This pinned example could not be settled: {}.",
    Gap.REGION: "Neither this ordinary input nor those round it could be settled: {}.",
    Gap.TIE: "The sides of a strict inequality agree here but clearly differ close by, so they may well be equal.",
}


def with_claim_record(blank: Result, record: ClaimRecord) -> Result:
    result = replace(blank, samples=record.judgements + record.probes)
    if isinstance(record.conclusion, Refutation):
        result = _with_refutation(result, record.conclusion)
    else:
        result = _with_survey(result, record.conclusion, record.probes)
    if record.events:
        result.measures["events"] = {event: count / record.judgements for event, count in record.events.items()}
    return result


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
        evidence.append("the tail of a series is estimated" if survey.summed else "an integral's error is estimated")
    if survey.largest_size:
        evidence.append(f"sizes up to {survey.largest_size} tried")
    if survey.inexact_at:
        evidence.append(f"floating point enters at {survey.inexact_at}")
    if survey.was_cut_short:
        evidence.append("the time limit ended the search early")
    return evidence


def _doubt_lines(doubt: Doubt) -> list[str]:
    if isinstance(doubt, TooManyRejected) and doubt.rejected and not doubt.has_premises:
        return [
            f"{doubt.rejected:,} of {counted(doubt.tried, 'input')} overflow or underflow the type of float, which "
            f"leaves {doubt.held:,} where a verdict needs {doubt.needed:,}. Narrow the domains to what the type holds."
        ]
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
        details=[*at_lines(values), *failure_lines(refutation), *refutation.notes],
        measures={"margin": outcome.margin, "certified": refutation.is_certified, "estimated": outcome.estimated},
        counterexample=values,
    )
