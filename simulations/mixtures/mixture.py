"""What the estimators share: scikit-learn's conventions, and the order of a fit."""

import abc
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import ClassVar, Generic, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm import tqdm

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.blas import one_blas_thread
from simulations.mixtures.data.rows import Data, Rows
from simulations.mixtures.data.subsample import pooled, subsample
from simulations.mixtures.data.validation import Table, as_rows, check_attribute, check_initial, check_weights
from simulations.mixtures.families.family import FamilyType, GivenStart, Scorer, per_row
from simulations.mixtures.kernels.layout import Wanted
from simulations.mixtures.restarts.race import Fit
from simulations.mixtures.restarts.schedule import Schedule, Settings
from simulations.private import Interval, StrOptions, check_parameters

LEAST_SAMPLE = 2000
"""Rows on which starts are tried."""

_TIED_WEIGHT_DIGITS = 10
"""Weights that agree so far are tied, so that rounding does not decide the order of the components."""

RandomState = int | np.integer | np.random.RandomState | None


class Mixture(DensityMixin, BaseEstimator, Generic[FamilyType], abc.ABC):  # type: ignore[misc]
    _takes_counts = False
    _constraints: ClassVar[dict[str, list[object]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "max_iter": [Interval(Integral, 0, None, closed="left")],
        "n_init": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "random_state": ["random_state"],
        "weights_init": ["array-like", None],
        "accelerate": ["boolean"],
        "verbose": ["verbose"],
    }

    n_components: int
    tol: float
    max_iter: int
    n_init: int | Literal["auto"]
    random_state: RandomState
    weights_init: ArrayLike | None
    accelerate: bool
    verbose: int

    weights_: Floats
    log_likelihood_: float
    trace_: Floats
    converged_: bool
    collapsed_: bool
    n_iter_: int

    @abc.abstractmethod
    def _work(self, x: Data) -> float:
        """Multiplications that a pass spends on one row."""

    @abc.abstractmethod
    def _sample_size(self, width: int) -> int:
        """The rows on which to try the starts."""

    @abc.abstractmethod
    def _family(self, rows: Rows, sample: Rows, rng: np.random.Generator) -> FamilyType: ...

    @abc.abstractmethod
    def _given_start(self, family: FamilyType, width: int, weights: Floats | None) -> GivenStart: ...

    @abc.abstractmethod
    def _weights(self, family: FamilyType, theta: Floats) -> Floats: ...

    @abc.abstractmethod
    def _store(self, family: FamilyType, fit: Fit, order: Indices, total_weight: float) -> None:
        """Set the family's own attributes, with the components in this order; `log_likelihood_`; and `collapsed_`."""

    @abc.abstractmethod
    def _scorer(self, width: int) -> Scorer: ...

    @abc.abstractmethod
    def _n_parameters(self) -> int: ...

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**32, size=2, dtype=np.uint32))

    def fit(self, X: Table, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the parameters of highest likelihood. A row of weight w counts as w copies of it."""
        check_parameters(self, self._constraints)
        with (
            as_rows(X, sample_weight, self._takes_counts, self._work) as rows,
            _progress(self.verbose) as on_pass,
            one_blas_thread(),
        ):
            schedule, fit = self._search(rows, on_pass)
            validate_data(self, X, skip_check_array=True)
            self.converged_, self.n_iter_, self.trace_ = fit.converged, fit.passes, np.array(fit.trace)
            weights = self._weights(schedule.family, fit.parameters)
            order = np.arange(len(weights))
            if not schedule.given.has_values:
                order, weights = np.argsort(-weights.round(_TIED_WEIGHT_DIGITS), kind="stable"), -np.sort(-weights)
            self.weights_ = weights
            self._store(schedule.family, fit, order, rows.total_weight)
        if self.tol and self.max_iter and not fit.converged:
            if fit.passes >= self.max_iter:
                advice = "raise max_iter or tol, or use fewer components"
            else:
                advice = "rounding swamps its steps, so use more components"
            warnings.warn(
                f"EM had not converged after {fit.passes} passes: {advice}.", ConvergenceWarning, stacklevel=2
            )
        return self

    def _search(self, rows: Rows, on_pass: Callable[[str], None] | None) -> tuple[Schedule[FamilyType], Fit]:
        # A row stands for as many as its weight says, or for itself if that is less than 1.
        if max(rows.present, rows.total_weight) < self.n_components:
            raise ValueError(
                f"X has n_samples={rows.present} rows that count, fewer than n_components={self.n_components}."
            )
        weights = check_initial("weights_init", self.weights_init, (self.n_components,), sums_to_one=True)
        rng, size = self._generator(), self._sample_size(rows.width)
        settings = Settings(
            tol=self.tol * rows.unit_weight,
            max_iter=self.max_iter,
            accelerate=self.accelerate,
            starts=None if self.n_init == "auto" else self.n_init,
            on_pass=on_pass,
        )
        x, sample_weights = pooled(subsample(rows, size, rng))
        with Rows(x, sample_weights, self._work(x)) as sample:
            family = self._family(rows, sample, rng)
            schedule = Schedule(family, rows, self._given_start(family, rows.width, weights), settings, rng)
            if schedule.given.whole is not None:
                return schedule, schedule.from_start(schedule.given.whole)
            return schedule, schedule.from_sample(sample, size)

    def _per_row(self, X: Table, wanted: Wanted) -> Data:
        check_is_fitted(self)
        with as_rows(X, None, self._takes_counts, self._work) as rows:
            validate_data(self, X, skip_check_array=True, reset=False)
            return per_row(self._scorer(rows.width), rows, wanted)

    def predict(self, X: Table) -> Indices:
        """The most probable component of each row."""
        return self._per_row(X, Wanted.LABELS)

    def predict_proba(self, X: Table) -> Floats:
        """The probability of each component, given each row."""
        return self._per_row(X, Wanted.POSTERIORS)

    def score_samples(self, X: Table) -> Floats:
        """The log-likelihood of each row."""
        return self._per_row(X, Wanted.SCORES)

    def fit_predict(self, X: Table, y: object = None, sample_weight: ArrayLike | None = None) -> Indices:
        """Fit, and give the most probable component of each row."""
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def _totals(self, X: Table, sample_weight: ArrayLike | None) -> tuple[float, float]:
        """The log-likelihood of all the rows, and their number."""
        scores = self.score_samples(X)
        weights = check_weights(sample_weight, len(scores))
        if weights is None:
            return float(scores.sum()), len(scores)
        return float((np.where(weights > 0, scores, 0) * weights).sum()), float(weights.sum())

    def score(self, X: Table, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log-likelihood of the rows."""
        total, count = self._totals(X, sample_weight)
        return total / count

    def bic(self, X: Table, sample_weight: ArrayLike | None = None) -> float:
        """Schwarz's criterion. Lower is better."""
        total, count = self._totals(X, sample_weight)
        return -2 * total + self._n_parameters() * math.log(count)

    def aic(self, X: Table, sample_weight: ArrayLike | None = None) -> float:
        """Akaike's criterion. Lower is better."""
        total, _ = self._totals(X, sample_weight)
        return -2 * total + 2 * self._n_parameters()

    def _draw_labels(self, n_samples: int) -> tuple[np.random.Generator, Indices]:
        """Components for `sample`, in order."""
        check_is_fitted(self)
        if not (isinstance(n_samples, int | np.integer) and n_samples >= 1):
            raise ValueError(f"n_samples={n_samples!r} must be a positive integer.")
        rng = self._generator()
        weights = self._checked_weights()
        return rng, np.repeat(np.arange(len(weights)), rng.multinomial(n_samples, weights / weights.sum()))

    def _checked_weights(self) -> Floats:
        weights = check_attribute("weights_", self.weights_, (None,), least=0)
        if not weights.any():
            raise ValueError("weights_ must not all be 0.")
        return weights


@contextmanager
def _progress(verbose: int) -> Iterator[Callable[[str], None] | None]:
    if not verbose:  # Even a disabled bar starts a thread, which a later fork would have to survive.
        yield None
        return
    with tqdm(desc="EM", unit=" passes") as bar:

        def tick(status: str) -> None:
            bar.set_postfix_str(status, refresh=False)
            bar.update()

        yield tick
