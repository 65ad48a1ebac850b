"""From the outcomes of the inputs tried, none of which refuted the claim, to "holds" or "undecided"."""

import math
from collections import Counter
from collections.abc import Sequence

from identities.checking.claims.outcomes import (
    Doubt,
    Obstacle,
    Outcome,
    OutOfTime,
    Status,
    Survey,
    TooManyRejected,
    TooManyUnsettled,
)
from identities.domains.values import Values

_WEIGHT_IF_FAINT = 1 / 3
"""Against a settled input, that of one at which any gap between the sides is too small to see."""


def is_mostly_unsettled(sample: Sequence[Outcome]) -> bool:
    obstacles = [outcome.obstacle for outcome in sample if outcome.status is Status.UNSETTLED]
    weight = sum(_WEIGHT_IF_FAINT if obstacle in (Obstacle.FAINT, Obstacle.TIE) else 1 for obstacle in obstacles)
    return weight > sum(outcome.status is Status.HOLDS for outcome in sample)


def doubt_about(
    sample: Sequence[Outcome], is_exhaustive: bool, first_unsettled: tuple[Values, str] | None
) -> Doubt | None:
    """`sample` is the inputs that stand for the domain: the search's own are chosen for being hard."""
    counts = Counter(outcome.status for outcome in sample)
    held, unsettled = counts[Status.HOLDS], counts[Status.UNSETTLED]
    if first_unsettled is not None and (unsettled if is_exhaustive else is_mostly_unsettled(sample)):
        return TooManyUnsettled(unsettled, held + unsettled, *first_unsettled)
    return None


def lack_of_evidence(distinct: Sequence[Outcome], needed: int, ran_out_of_time: bool) -> Doubt | None:
    """Unless the claim held at `needed` inputs."""
    counts = Counter(outcome.status for outcome in distinct)
    held, rejected = counts[Status.HOLDS], counts[Status.REJECTED]
    if held >= needed:
        return None
    if ran_out_of_time and rejected <= held:
        return OutOfTime(held, needed)
    return TooManyRejected(rejected, len(distinct), held, needed, any(outcome.premises for outcome in distinct))


def survey(outcomes: Sequence[Outcome], is_exhaustive: bool, was_cut_short: bool, doubt: Doubt | None) -> Survey:
    counts = Counter(outcome.status for outcome in outcomes)
    held = [outcome for outcome in outcomes if outcome.status is Status.HOLDS]
    return Survey(
        judged=len(held) + counts[Status.UNSETTLED],
        unsettled=counts[Status.UNSETTLED],
        rejected=counts[Status.REJECTED],
        margin=min((outcome.margin for outcome in held), default=math.inf),
        is_complete=is_exhaustive and bool(held) and not counts[Status.UNSETTLED],
        agreed=any(outcome.agreed for outcome in outcomes),
        estimated=any(outcome.estimated for outcome in outcomes),
        inexact_at=next((outcome.inexact_at for outcome in outcomes if outcome.inexact_at), ""),
        was_cut_short=was_cut_short,
        doubt=doubt,
        summed=any(outcome.summed for outcome in outcomes),
    )
