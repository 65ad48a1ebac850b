"""From the outcomes of the inputs tried, none of which refuted the claim, to "holds" or "undecided"."""

import math
from collections import Counter
from collections.abc import Sequence

from identities.checking.claims.outcomes import Doubt, Outcome, Status, Survey, TooManyRejected, TooManyUnsettled
from identities.domains.values import Values

_TRIED_PER_ACCEPTED = 10
"""Where few inputs could be tried at all, one in this many must meet the premises."""


def doubt_about(
    sample: Sequence[Outcome], is_exhaustive: bool, least: int, first_unsettled: tuple[Values, str] | None
) -> Doubt | None:
    """`sample` is the inputs that stand for the domain: the search's own are chosen for being hard."""
    counts = Counter(outcome.status for outcome in sample)
    held, unsettled = counts[Status.HOLDS], counts[Status.UNSETTLED]
    if first_unsettled is not None and unsettled > (0 if is_exhaustive else held):
        return TooManyUnsettled(unsettled, held + unsettled, *first_unsettled)
    needed = 1 if is_exhaustive else min(least, len(sample) // _TRIED_PER_ACCEPTED + 1)
    if held + unsettled < needed:
        return TooManyRejected(counts[Status.REJECTED], len(sample), held)
    return None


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
    )
