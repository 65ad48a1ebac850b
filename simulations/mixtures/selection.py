"""`select`: how many components?"""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from simulations.mixtures.data.validation import Table, check_weights
from simulations.mixtures.estimators import (
    CollapseWarning,
    DirichletMultinomialMixture,
    GaussianMixture,
    MultinomialMixture,
)
from simulations.mixtures.mixture import Mixture

Estimator = TypeVar("Estimator", bound=GaussianMixture | MultinomialMixture | DirichletMultinomialMixture)
Criterion = Literal["bic", "aic", "icl"]


class Columns(TypedDict):
    """An entry for each fit. Each criterion is better when lower."""

    n_components: list[int]
    log_likelihood: list[float]
    bic: list[float]
    aic: list[float]
    icl: list[float]
    converged: list[bool]
    collapsed: list[bool]


@dataclass(frozen=True)
class Selection(Generic[Estimator]):
    """What `select` returns.

    Attributes:
        best: The fitted estimator that the criterion prefers.
        table: A dict of columns that `pandas.DataFrame` takes: `n_components`, `log_likelihood`, `bic`, `aic`, `icl`,
            `converged` and `collapsed`.
    """

    best: Estimator
    table: Columns


def _overlap(model: Estimator, X: Table, sample_weight: ArrayLike | None) -> float:
    """What ICL adds to BIC: −2 Σ log P(a row's likeliest component) (Biernacki, Celeux and Govaert 2000)."""
    logs = np.log(model.predict_proba(X).max(axis=1))
    weights = check_weights(sample_weight, len(logs))
    return -2 * float(logs.sum() if weights is None else (np.where(weights > 0, logs, 0) * weights).sum())


def select(
    estimator: Estimator,
    X: Table,
    n_components: Iterable[int] = range(1, 11),
    *,
    criterion: Criterion = "bic",
    sample_weight: ArrayLike | None = None,
) -> Selection[Estimator]:
    """Fit a clone of the estimator for each number of components, and return a `Selection`.

    A collapsed fit wins only if all are collapsed, since its likelihood is set by the floor under its covariances.

    Args:
        estimator: One of our mixtures.
        X: The rows.
        n_components: The numbers to try.
        criterion: "bic", "aic" or "icl". The lowest wins.
        sample_weight: A weight for each row.

    Example:
        >>> x = np.random.default_rng(0).normal([[0]] * 200 + [[8]] * 200)
        >>> assert select(GaussianMixture(), x, range(1, 5)).best.n_components == 2
    """
    if not isinstance(estimator, Mixture):
        raise TypeError(f"select() needs one of this package's mixtures, such as GaussianMixture(), not {estimator!r}.")
    if criterion not in ("bic", "aic", "icl"):
        raise ValueError(f'select(criterion={criterion!r}) must be "bic", "aic" or "icl".')
    counts = list(n_components) if isinstance(n_components, Iterable) else []
    if not counts or not all(isinstance(count, int | np.integer) and count >= 1 for count in counts):
        raise ValueError(f"select(n_components={n_components!r}) needs positive integers, as in range(1, 11).")

    table = Columns(n_components=[], log_likelihood=[], bic=[], aic=[], icl=[], converged=[], collapsed=[])
    models: list[Estimator] = []
    for count in counts:
        with warnings.catch_warnings(action="ignore", category=CollapseWarning):  # The table says so.
            model = clone(estimator).set_params(n_components=count).fit(X, sample_weight=sample_weight)
        models.append(model)
        table["n_components"].append(int(count))
        table["log_likelihood"].append(model.log_likelihood_)
        table["bic"].append(model.bic(X, sample_weight))
        table["aic"].append(model.aic(X, sample_weight))
        table["icl"].append(table["bic"][-1] + _overlap(model, X, sample_weight))
        table["converged"].append(model.converged_)
        table["collapsed"].append(model.collapsed_)
    best = min(range(len(counts)), key=lambda i: (table["collapsed"][i], table[criterion][i]))
    if table["collapsed"][best]:
        warnings.warn("Every fit collapsed, so the criterion cannot rank them.", CollapseWarning, stacklevel=2)
    return Selection(models[best], table)
