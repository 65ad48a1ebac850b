"""The search for a cluster too small to have been sampled. Its rows are among those that fit worst of all."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.data.subsample import Subsample
from simulations.mixtures.families.family import Family, Scorer, overlaps, per_row
from simulations.mixtures.kernels.layout import Wanted

_MOST_WORST, _WORST_SHARE = 1000, 0.05
_LEAST_SAMPLED_SHARE = 0.01
"""The sample's quantile under which the worst rows are looked for, so that few others need be sorted."""
_SEED_RANKS = (0, 8, 40, 200)
"""The rows on which a new component is tried. They are even, since the odd ones judge it."""
_SHAPING_ROWS, _FIRST_ROWS = 8, 20
"""A new component lies at the mean of so many rows, and is first taken to hold so many."""
_CLEAR_NATS, _STRAY_NATS = 10, 1000
"""The gain on rows that did not shape it that makes a cluster; and how far under the others one row stands alone."""
_DROPPED = 3
"""Components that are tried for the place."""
_NOT_ZERO = 1e-300


class Worst(NamedTuple):
    rows: Rows
    """The worst first."""
    scores: Floats


def worst_rows(scorer: Scorer, rows: Rows, sample: Rows) -> Worst | None:
    most = min(_MOST_WORST, int(_WORST_SHARE * rows.present))
    below = np.quantile(per_row(scorer, sample, Wanted.SCORES), max(2 * most / rows.present, _LEAST_SAMPLED_SHARE))
    scores, indices = rows.lowest(functools.partial(scorer, wanted=Wanted.SCORES), below, most)
    if not len(indices):
        return None
    order = np.argsort(indices)
    weights = np.ones(len(indices)) if rows.weights is None else rows.weights[indices]
    return Worst(Rows(rows.take(indices[order])[np.argsort(order)], weights), scores)


def joined(worst: Worst, others: Rows, scorer: Scorer, rows: Rows) -> Subsample:
    """A sample in which the worst rows stand for themselves alone, each at its true share of the weight."""
    is_other = per_row(scorer, others, Wanted.SCORES) > worst.scores[-1]
    parts = [others.x[is_other], worst.rows.x]
    own = worst.rows.all_weights * others.total_weight / rows.total_weight
    stack = functools.partial(sparse.vstack, format="csr") if sparse.issparse(others.x) else np.vstack
    return Subsample(stack(parts), np.r_[others.all_weights[is_other], own])


class _Cluster(NamedTuple):
    gain: float
    members: Floats
    """The weight that each of the worst rows has in it."""


def _log_odds(family: Family, theta: Floats, worst: Worst, members: Floats, share: float) -> Floats:
    """For each of the worst rows: of a component at the mean of these members, against the mixture as it is."""
    scorer = family.scorer(family.reseed(theta, 0, Rows(worst.rows.x, members), share))
    posteriors = per_row(scorer, worst.rows, Wanted.POSTERIORS)[:, 0]
    log_odds = per_row(scorer, worst.rows, Wanted.SCORES) + np.log(posteriors + _NOT_ZERO) - worst.scores
    return np.where(np.isnan(log_odds), -np.inf, log_odds)


def _cluster_round(seed: int, family: Family, theta: Floats, worst: Worst, total_weight: float) -> _Cluster:
    """Shape a component on the even rows nearest the seed, and see what the odd rows gain by it."""
    weights, places = worst.rows.all_weights, np.arange(worst.rows.count)
    mass, is_even = _FIRST_ROWS * float(weights.mean()), places % 2 == 0
    share = min(mass / total_weight, 0.5)
    near_seed = _log_odds(family, theta, worst, weights * (places == seed), share)
    nearest = 2 * np.argsort(-near_seed[is_even])[:_SHAPING_ROWS]
    log_odds = _log_odds(family, theta, worst, weights * np.isin(places, nearest), share)
    gain = weights[~is_even] @ np.logaddexp(0, log_odds[~is_even]) - mass / 2
    return _Cluster(gain, weights * special.expit(log_odds))


def reseeded(family: Family, theta: Floats, worst: Worst, rows: Rows, sample: Rows) -> Iterator[Floats]:
    """Starts that give up a component for a cluster among the worst rows. There are none unless one shows."""
    seeds = [rank for rank in _SEED_RANKS if rank < worst.rows.count]
    clusters = [_cluster_round(seed, family, theta, worst, rows.total_weight) for seed in seeds]
    gain, weights = max(clusters, key=lambda cluster: cluster.gain)
    if gain < _CLEAR_NATS * rows.unit_weight:
        if not worst.scores[0] < worst.scores[-1] - _STRAY_NATS:
            return
        weights = worst.rows.all_weights * (np.arange(worst.rows.count) == 0)
    members = Rows(worst.rows.x, weights)
    posteriors = per_row(family.scorer(theta), sample, Wanted.POSTERIORS)
    for dropped in np.argsort(-overlaps(posteriors, sample.all_weights))[:_DROPPED]:
        yield family.reseed(theta, dropped, members, members.total_weight / rows.total_weight)
