"""What the estimators share: scikit-learn's conventions, and the order of a fit."""

import abc
import functools
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import ClassVar, Generic, Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm import tqdm

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.rows import Data, Rows
from simulations.mixtures.data.subsample import Subsample, pooled, subsample
from simulations.mixtures.data.validation import Table, as_rows, check_initial, check_weights
from simulations.mixtures.families.family import Family, GivenStart, Scorer, per_row
from simulations.mixtures.kernels.layout import Wanted
from simulations.mixtures.restarts.race import Fit
from simulations.mixtures.restarts.schedule import Schedule, Settings
from simulations.private import Interval, StrOptions, check_parameters

FamilyType = TypeVar("FamilyType", bound=Family)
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
    n_iter_: int

    @abc.abstractmethod
    def _work(self, x: Data) -> float:
        """Multiplications that a pass spends on one row."""

    @abc.abstractmethod
    def _sample_size(self, width: int) -> int:
        """The rows on which to try the starts."""

    @abc.abstractmethod
    def _family(self, width: int, sample: Callable[[], Subsample]) -> FamilyType:
        """The sample is drawn only if it is asked for."""

    @abc.abstractmethod
    def _given_start(self, family: FamilyType, width: int, weights: Floats | None) -> GivenStart: ...

    @abc.abstractmethod
    def _store(self, family: FamilyType, fit: Fit, total_weight: float) -> None:
        """Set the family's own fitted attributes, `weights_` and `log_likelihood_`."""

    @abc.abstractmethod
    def _scorer(self) -> Scorer: ...

    @abc.abstractmethod
    def _n_parameters(self) -> int: ...

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**32, size=2, dtype=np.uint32))

    def fit(self, X: Table, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the parameters of highest likelihood. A row of weight w counts as w copies of it."""
        check_parameters(self, self._constraints)
        with as_rows(X, sample_weight, self._takes_counts, self._work) as rows, _progress(self.verbose) as on_pass:
            family, fit = self._search(rows, on_pass)
        validate_data(self, X, skip_check_array=True)
        self.converged_, self.n_iter_, self.trace_ = fit.converged, fit.passes, np.array(fit.trace)
        self._store(family, fit, rows.total_weight)
        if self.tol and self.max_iter and not fit.converged:
            if fit.passes >= self.max_iter:
                advice = "raise max_iter or tol, or use fewer components"
            else:
                advice = "rounding swamps its steps, so use more components"
            warnings.warn(
                f"EM had not converged after {fit.passes} passes: {advice}.", ConvergenceWarning, stacklevel=2
            )
        return self

    def _search(self, rows: Rows, on_pass: Callable[[str], None] | None) -> tuple[FamilyType, Fit]:
        # A row stands for as many as its weight says, or for itself if that is less than 1.
        if max(rows.present, rows.total_weight) < self.n_components:
            raise ValueError(
                f"X has n_samples={rows.present} rows that count, fewer than n_components={self.n_components}."
            )
        weights = check_initial("weights_init", self.weights_init, (self.n_components,), sums_to_one=True)
        rng, size = self._generator(), self._sample_size(rows.width)

        @functools.cache
        def sample() -> Subsample:
            return pooled(subsample(rows, size, rng))

        family = self._family(rows.width, sample)
        rows.result_size = family.size
        given = self._given_start(family, rows.width, weights)
        settings = Settings(
            tol=self.tol * min(1.0, rows.total_weight / rows.present),
            max_iter=self.max_iter,
            accelerate=self.accelerate,
            starts=None if self.n_init == "auto" else self.n_init,
            on_pass=on_pass,
        )
        schedule = Schedule(family, rows, given, settings, rng)
        if given.whole is not None:
            return family, schedule.from_start(given.whole)
        return family, schedule.from_sample(sample(), size, self._work(sample().x))

    def _per_row(self, X: Table, wanted: Wanted) -> Data:
        check_is_fitted(self)
        with as_rows(X, None, self._takes_counts, self._work) as rows:
            validate_data(self, X, skip_check_array=True, reset=False)
            return per_row(self._scorer(), rows, wanted)

    def predict(self, X: Table) -> Indices:
        """The most probable component of each row."""
        return self._per_row(X, Wanted.LABELS)

    def predict_proba(self, X: Table) -> Floats:
        """The chance of each component, given each row."""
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
        return rng, np.repeat(np.arange(len(self.weights_)), rng.multinomial(n_samples, self.weights_))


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
