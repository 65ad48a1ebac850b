"""The words and figures for a simulation's result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from identities.checking.exceptions import Raised
from identities.checking.simulations.records import (
    Blurred,
    Compared,
    Confirmed,
    Contradicted,
    DependentSamples,
    DistributionSummary,
    Ending,
    MeanSummary,
    NanSamples,
    OutOfSamples,
    OutOfTime,
    ParametersRejected,
    SimulationRecord,
    Spread,
    Summary,
    Term,
    Unfit,
    Unsuspicious,
)
from identities.figures import series
from identities.relations.statistical import MeanClaim
from identities.reports.notation import at_lines
from identities.result import Figure, Measures, RelationMeasures, Result, Style
from simulations.sequential.mean import BrokenBounds, BrokenMaxStd

_SHOWN_RELATIONS = 3
"""In the one line of evidence, and as figures."""
_STANDARD_ERRORS = 3
_LEAST_DIGITS, _MOST_DIGITS = 4, 17
_UNPLOTTED_TAIL = 0.004
_MOST_STEPS = 100
"""A CDF with fewer jumps is drawn as steps."""

_MAX_STD_MARGIN, _WASTEFUL_MAX_STD = 1.5, 3
"""A `max_std` that is suggested, and one that is wasteful, as multiples of the samples' standard deviation."""
_SHOWN_TERMS = 8

_SIDES = {
    Compared.WITH_LAW: ("samples", "law"),
    Compared.WITH_SAMPLER: ("first sampler", "second sampler"),
    Compared.WITH_DRAWN_APART: ("pairs", "two drawn apart"),
}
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
    shown = (
        [ending.relation]
        if isinstance(ending, Contradicted | DependentSamples | Blurred)
        else range(len(trial.summaries))
    )
    accounts = {i: _account(trial.summaries[i]) for i in shown}
    leading = list(accounts.values())[:_SHOWN_RELATIONS]
    reason, advice = _reason(ending, record.false_alarm), _advice_on_max_std(record)

    details = at_lines(trial.values)
    for i, account in accounts.items():
        if len(trial.summaries) > 1:
            details.append(f"    in relation {i + 1} of {len(trial.summaries)}")
        details.append(f"    claimed   {account.claimed}")
        details.append(f"    measured  {account.measured}, from {trial.samples:,} samples")
    evidence = [f"{account.claimed}: measured {account.measured}" for account in leading]
    if trial.verdict == "undecided" or not evidence:
        evidence.append(reason)
    measures = Measures(relations=[account.measures for account in accounts.values()])
    if trial.verdict == "holds":
        measures.update({"judged": len(record.confirmed), "screened": record.screened, "unsettled": record.skipped})
    return replace(
        blank,
        verdict=trial.verdict,
        samples=record.samples,
        evidence="; ".join([*evidence, *_effort(record), *advice]),
        details=[] if trial.verdict == "holds" else [*details, reason, *(f"{line}." for line in advice)],
        measures=measures,
        counterexample=dict(trial.values) if trial.verdict == "refuted" else None,
        figures=[account.figure for account in leading],
    )


def _effort(record: SimulationRecord) -> list[str]:
    parts = [f"{record.samples:,} samples"]
    if len(record.confirmed) > 1:
        parts[0] += f" at {len(record.confirmed)} values of the parameters"
    if record.screened:
        parts.append(f"{record.screened} more screened")
    if record.skipped:
        parts.append(f"{record.skipped} skipped as too extreme to settle")
    return parts


def _suggested_max_std(std: float) -> float:
    return float(f"{_MAX_STD_MARGIN * std:.2g}")


def _advice_on_max_std(record: SimulationRecord) -> list[str]:
    """For each relation whose `max_std` is wasteful at all the values of the parameters that were settled."""
    trials = record.confirmed
    if isinstance(record.trial.ending, OutOfSamples | OutOfTime):
        trials = (record.trial,)
    advice = []
    for summaries in zip(*(trial.summaries for trial in trials), strict=False):
        spreads = [each.spread for each in summaries if isinstance(each, MeanSummary) and each.spread]
        max_std, std = max(spreads, key=lambda spread: spread.std / spread.max_std, default=Spread(1, 0))
        if 0 < _WASTEFUL_MAX_STD * std < max_std:
            better = _suggested_max_std(std)
            advice.append(
                f"max_std={max_std:g} is far above the samples' standard deviation of {std:.3g}: "
                f"if max_std={better:g} is true, it takes up to {(max_std / better) ** 2:,.0f} times fewer samples"
            )
    return advice[:_SHOWN_RELATIONS]


def _reason(ending: Ending, false_alarm: float) -> str:
    match ending:
        case Confirmed() | Unsuspicious():
            return ""
        case Contradicted():
            return f"A true statement would get here with chance at most {false_alarm:g}."
        case DependentSamples(_, dependence):
            return (
                "That would refute it, but the samples are dependent, as a Markov chain's are: neighbours have a "
                f"correlation of {dependence.neighbours:.2f}, and batches vary {dependence.inflation:.1f} times as "
                "much as independent samples would. Draw each sample afresh. For a chain, draw from the target, take "
                'a step and compare: see "An MCMC kernel" in docs/recipes.md.'
            )
        case Blurred():
            return (
                "Rounding could account for an error of within here, so the samples can neither confirm nor refute it. "
                "Use a more precise type, take a large offset off before rounding, or raise within."
            )
        case Unfit(message):
            return message
        case NanSamples(element, count, batch_size):
            return f"{_prefix(element)}{count} of {batch_size} samples in one batch are NaN."
        case Raised():
            return "\n".join([f"The simulation raised {ending}", *ending.traceback])
        case BrokenBounds(sample, lo, hi):
            return f"A sample of {sample:.9g} broke bounds=({lo:g}, {hi:g}). {_CORRECT_PREMISE}"
        case BrokenMaxStd(max_std, std):
            if not math.isfinite(std):
                return f"The samples broke max_std={max_std:g}: their variance overflows. {_CORRECT_PREMISE}"
            return (
                f"The samples broke max_std={max_std:g}: their standard deviation is {std:.3g} so far. If the sampler "
                f"is right and its variance finite, try max_std={_suggested_max_std(max(std, max_std)):g}."
            )
        case OutOfSamples(needed, budget):
            return (
                f"The budget ran out: confirming takes {needed:.1g} samples or more, "
                f"and {budget:.1g} are allowed. Raise within, or the effort."
            )
        case OutOfTime(seconds):
            return f"The budget of {seconds:g} s ran out. Raise within or the effort, or accept more @risk."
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
    if summary.origin:
        prefix += f"less the stated {summary.origin:g}: "
    estimate, reach = summary.estimates[-1], _STANDARD_ERRORS * summary.standard_errors[-1]
    noun = "chance" if summary.claim is MeanClaim.PROBABILITY else "mean"
    shown = int(np.clip(np.log10(abs(estimate) / within + 1) + _LEAST_DIGITS, _LEAST_DIGITS, _MOST_DIGITS))

    middle = estimate + summary.origin
    counts, band = summary.counts, f"± {_STANDARD_ERRORS} standard errors"
    drawn = [series("estimate", "line", counts, summary.estimates)]
    for errors in (_STANDARD_ERRORS, -_STANDARD_ERRORS):
        drawn.append(series(band, "line", counts, summary.estimates + errors * summary.standard_errors))
    for side in summary.claim.sides:
        drawn.append(series("claimed ± within", "guide", counts[[0, -1]], value + side * within))
    return _Account(
        claimed=f"{prefix}a {noun} of {_QUALIFIERS.get(summary.claim, '')}{value:.{shown + 2}g}, within {within:g}",
        measured=f"{estimate:.{shown}g} ± {reach:.2g} ({_STANDARD_ERRORS} standard errors)",
        measures=_measures(value + summary.origin, within, middle, middle - reach, middle + reach),
        figure=Figure(f"{prefix}The estimate and the claimed band", "samples", noun, drawn, log_x=True),
    )


def _name(term: Term) -> str:
    index = str(list(term.element)) if term.element else ""
    return f"{term.argument}{index}" if term.argument else f"element {index}"


def _subject(terms: Sequence[Term]) -> str:
    """An element or a projection in words, as a prefix."""
    if len(terms) < 2:
        return _prefix(terms[0].element) if terms else ""
    weights = [term.weight for term in terms]
    if weights == [1, 1]:
        return f"the sum of {_name(terms[0])} and {_name(terms[1])}: "
    if weights == [1, -1]:
        return f"the difference of {_name(terms[0])} and {_name(terms[1])}: "
    if set(weights) == {1}:
        return f"the sum of all {len(terms)} elements: "
    parts = []
    for term in terms[:_SHOWN_TERMS]:
        factor = "" if abs(term.weight) == 1 else f"{abs(term.weight):g} × "
        parts.append(f"{'−' if term.weight < 0 else '+'} {factor}{_name(term)}")
    if len(terms) > _SHOWN_TERMS:
        parts.append(f"+ … ({len(terms):,} terms)")
    return f"the combination {' '.join(parts).removeprefix('+ ')}: "


def _distribution_account(summary: DistributionSummary) -> _Account:
    gap, prefix = summary.gap, _subject(summary.terms)
    ours, theirs = _SIDES[summary.compared]
    point = f"{gap.at:.6g} + {summary.origin:.6g}" if summary.origin else f"{gap.at:.6g}"
    chance = f"P(X {'<' if gap.is_strictly_below else '≤'} {point})"

    drawn = []
    if summary.cdfs and len(summary.cdfs.cuts):
        cuts, our_cdf, their_cdf = summary.cdfs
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
