"""The words and figures for a simulation's result."""

import math
from dataclasses import dataclass, replace

import numpy as np

from identities.checking.exceptions import Raised
from identities.checking.simulations.records import (
    Confirmed,
    Contradicted,
    DistributionSummary,
    Ending,
    MeanSummary,
    NanSamples,
    OutOfSamples,
    OutOfTime,
    ParametersRejected,
    SimulationRecord,
    Summary,
)
from identities.figures import series
from identities.relations.statistical import MeanClaim
from identities.reports.notation import at_lines
from identities.result import Figure, RelationMeasures, Result, Style
from simulations.sequential.mean import BrokenBounds, BrokenMaxStd

_SHOWN_RELATIONS = 3
"""In the one line of evidence, and as figures."""
_STANDARD_ERRORS = 3
_LEAST_DIGITS, _MOST_DIGITS = 4, 17
_UNPLOTTED_TAIL = 0.004
_MOST_STEPS = 100
"""A CDF with fewer jumps is drawn as steps."""

_QUALIFIERS = {MeanClaim.AT_MOST: "at most ", MeanClaim.AT_LEAST: "at least "}
_CORRECT_PREMISE = "Correct that premise, or the sampler."


@dataclass(frozen=True)
class _Account:
    """Of one relation."""

    claimed: str
    measured: str
    measures: RelationMeasures
    figure: Figure


def with_simulation_record(blank: Result, record: SimulationRecord) -> Result:
    trial, ending = record.trial, record.trial.ending
    shown = [ending.relation] if isinstance(ending, Contradicted) else range(len(trial.summaries))
    accounts = {i: _account(trial.summaries[i]) for i in shown}
    leading = list(accounts.values())[:_SHOWN_RELATIONS]

    details = at_lines(trial.values)
    for i, account in accounts.items():
        if len(trial.summaries) > 1:
            details.append(f"    in relation {i + 1} of {len(trial.summaries)}")
        details.append(f"    claimed   {account.claimed}")
        details.append(f"    measured  {account.measured}, from {trial.samples:,} samples")
    evidence = [f"{account.claimed}: measured {account.measured}" for account in leading] or [_reason(ending)]
    evidence.append(f"{record.samples:,} samples")
    if record.settled > 1:
        evidence[-1] += f" at {record.settled} values of the parameters"
    return replace(
        blank,
        verdict=trial.verdict,
        samples=record.samples,
        evidence="; ".join(evidence),
        details=[] if trial.verdict == "holds" else [*details, _reason(ending)],
        measures={"relations": [account.measures for account in accounts.values()]},
        counterexample=dict(trial.values) if trial.verdict == "refuted" else None,
        figures=[account.figure for account in leading],
    )


def _reason(ending: Ending) -> str:
    match ending:
        case Confirmed():
            return ""
        case Contradicted():
            return f"A true statement would get here with chance at most {ending.false_alarm:g}."
        case NanSamples(element, count, batch_size):
            return f"{_prefix(element)}{count} of {batch_size} samples in one batch are NaN."
        case Raised():
            return f"The simulation raised {ending}"
        case BrokenBounds(sample, lo, hi):
            return f"A sample of {sample:.9g} broke bounds=({lo:g}, {hi:g}). {_CORRECT_PREMISE}"
        case BrokenMaxStd(max_std, std):
            seen = f"their standard deviation is {std:.3g} so far"
            return f"The samples broke max_std={max_std:g}: {seen}. {_CORRECT_PREMISE}"
        case OutOfSamples(needed, budget):
            return (
                f"The budget ran out: confirming takes {needed:.1g} samples or more, "
                f"and {budget:.1g} are allowed. Raise within, or the effort."
            )
        case OutOfTime(seconds):
            return f"The budget of {seconds:g} s ran out. Raise within, or the effort."
        case ParametersRejected():
            return "assume() rejected nearly all the parameters: build the premise into the domains."


def _prefix(element: tuple[int, ...]) -> str:
    return f"element {list(element)}: " if element else ""


def _measures(claimed: float, within: float, estimate: float, low: float, high: float) -> RelationMeasures:
    def finite(x: float) -> float | None:
        return float(x) if math.isfinite(x) else None

    return RelationMeasures(
        claimed=finite(claimed), within=finite(within), estimate=finite(estimate), low=finite(low), high=finite(high)
    )


def _account(summary: Summary) -> _Account:
    return _mean_account(summary) if isinstance(summary, MeanSummary) else _distribution_account(summary)


def _mean_account(summary: MeanSummary) -> _Account:
    value, within, prefix = summary.value, summary.within, _prefix(summary.element)
    estimate, reach = summary.estimates[-1], _STANDARD_ERRORS * summary.standard_errors[-1]
    noun = "chance" if summary.claim is MeanClaim.PROBABILITY else "mean"
    shown = int(np.clip(np.log10(abs(estimate) / within + 1) + _LEAST_DIGITS, _LEAST_DIGITS, _MOST_DIGITS))

    counts, band = summary.counts, f"± {_STANDARD_ERRORS} standard errors"
    drawn = [series("estimate", "line", counts, summary.estimates)]
    for errors in (_STANDARD_ERRORS, -_STANDARD_ERRORS):
        drawn.append(series(band, "line", counts, summary.estimates + errors * summary.standard_errors))
    for side in summary.claim.sides:
        drawn.append(series("claimed ± within", "guide", counts[[0, -1]], value + side * within))
    return _Account(
        claimed=f"{prefix}a {noun} of {_QUALIFIERS.get(summary.claim, '')}{value:.{shown + 2}g}, within {within:g}",
        measured=f"{estimate:.{shown}g} ± {reach:.2g} ({_STANDARD_ERRORS} standard errors)",
        measures=_measures(value, within, estimate, estimate - reach, estimate + reach),
        figure=Figure(f"{prefix}The estimate and the claimed band", "samples", noun, drawn, log_x=True),
    )


def _distribution_account(summary: DistributionSummary) -> _Account:
    gap, prefix = summary.gap, _prefix(summary.element)
    ours, theirs = ("samples", "law") if summary.has_law else ("first sampler", "second sampler")
    chance = f"P(X {'<' if gap.is_strictly_below else '≤'} {gap.at:.6g})"

    cuts, our_cdf, their_cdf = summary.cdfs
    drawn = []
    if len(cuts):
        bulk = (our_cdf.through > _UNPLOTTED_TAIL) & (our_cdf.below < 1 - _UNPLOTTED_TAIL)
        style: Style = "steps" if len(cuts) < _MOST_STEPS else "line"
        drawn.append(series(ours, style, cuts[bulk], our_cdf.through[bulk]))
        drawn.append(series(theirs, style, cuts[bulk], their_cdf.through[bulk]))
    return _Account(
        claimed=f"{prefix}CDFs that differ nowhere by {summary.within:g}",
        measured=f"a largest gap of {gap.size:.3g} ± {gap.radius:.2g}, "
        f"where {chance} is {gap.ours:.4g} for the {ours} and {gap.theirs:.4g} for the {theirs}",
        measures=_measures(0, summary.within, gap.size, max(gap.size - gap.radius, 0), min(gap.size + gap.radius, 1)),
        figure=Figure(f"{prefix}The two CDFs", "x", "P(X ≤ x)", drawn),
    )
