"""What the two estimators share: scikit-learn's conventions, validation, and the order of a fit."""

import functools
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import assert_all_finite, check_array, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data
from tqdm import tqdm

from simulations.em.driver import Run
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.data.subsample import choose, pooled
from simulations.mixtures.families.family import Family
from simulations.mixtures.kernels.tiles import LABELS, POSTERIORS, SCORES
from simulations.mixtures.restarts.race import fresh
from simulations.mixtures.restarts.schedule import Search


def _check_values(x: Any, counts: bool) -> Any:
    """An array or CSR matrix of finite numbers. It keeps its type, so that nothing large is copied."""
    if type(x) is np.ndarray and x.ndim == 2 and x.size and x.dtype.kind == "f":
        assert_all_finite(x, input_name="X")  # The rest of check_array would take longer than scoring a row.
    else:
        x = check_array(x, accept_sparse="csr" if counts else False, input_name="X")
    if x.dtype.kind not in "biuf":
        x = check_array(x, dtype=np.float64, input_name="X")
    if sparse.issparse(x) and not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    if counts:
        check_non_negative(x, "MultinomialMixture, which takes counts")
    return x


def _check_weights(weights: Any, count: int) -> Any:
    if weights is None:
        return None
    weights = np.full(count, weights) if isinstance(weights, Real) else weights
    weights = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (count,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but X has {count} rows: give one weight for each."
        )
    check_non_negative(weights, "sample_weight")
    if not weights.any():
        raise ValueError("Every sample_weight is zero: at least one must be positive.")
    return weights


def check_initial(name: str, value: Any, shape: tuple[int, ...], sums_to_one: bool = False) -> Any:
    if value is None:
        return None
    value = check_array(value, ensure_2d=False, allow_nd=True, dtype=np.float64, input_name=name)
    if value.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {value.shape}.")
    if sums_to_one and (value.min() < 0 or not np.allclose(value.sum(axis=-1), 1, rtol=0, atol=1e-6)):
        raise ValueError(f"{name} must be non-negative and sum to 1 along its last axis.")
    return value


class Mixture(DensityMixin, BaseEstimator):  # type: ignore[misc]
    _takes_counts = False
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "max_iter": [Interval(Integral, 0, None, closed="left")],
        "n_init": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "random_state": ["random_state"],
        "weights_init": ["array-like", None],
        "accelerate": ["boolean"],
        "verbose": ["verbose"],
    }

    def _work(self, x: Any) -> float:
        """Multiplications that a pass spends on one row."""
        raise NotImplementedError

    def _sample_size(self, width: int) -> int:
        raise NotImplementedError

    def _family(self, sample: Any) -> Family:
        raise NotImplementedError

    def _initial(self, family: Any, weights: Any) -> tuple[Any | None, Callable[[Any], Any], bool]:
        """A whole start if one is given; what to overwrite in the others; and whether that fixes the components."""
        raise NotImplementedError

    def _store(self, family: Any, run: Run) -> None:
        """Set the family's own fitted attributes, `weights_` and `log_likelihood_`."""
        raise NotImplementedError

    def _scorer(self) -> Callable[..., Any]:
        raise NotImplementedError

    def _n_parameters(self) -> int:
        raise NotImplementedError

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**32, size=2, dtype=np.uint32))

    def _rows(self, X: Any, sample_weight: Any = None) -> Rows:
        validate = functools.partial(_check_values, counts=self._takes_counts)
        if not type(X).__module__.startswith("dask.array"):
            x = validate(X)
            return Rows(x, _check_weights(sample_weight, x.shape[0]), self._work(x))
        from simulations.mixtures.data.dask_rows import DaskRows

        x = X.copy().compute_chunk_sizes() if math.isnan(X.size) else X
        if x.ndim != 2 or not x.size:
            raise ValueError(f"X must be 2-D, with at least one row and one column, not of the shape {x.shape}.")
        return DaskRows(x, _check_weights(sample_weight, x.shape[0]), validate)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the parameters of highest likelihood. A row of weight w counts as w copies of it."""
        self._validate_params()
        rng = self._generator()
        weights_init = check_initial("weights_init", self.weights_init, (self.n_components,), sums_to_one=True)
        with self._rows(X, sample_weight) as rows, _progress(self.verbose) as on_pass:
            # A row stands for as many as its weight says, or for itself if that is less than 1.
            present = rows.count if rows.weights is None else np.count_nonzero(rows.weights)
            if max(present, rows.total_weight) < self.n_components:
                raise ValueError(
                    f"X has n_samples={present} rows that count, fewer than n_components={self.n_components}."
                )
            size = self._sample_size(rows.width)
            indices, weights = choose(rows, size, rng)
            sample, weights = pooled(rows.take(indices), weights)
            family = self._family(sample)
            rows.result_size = family.size
            tol = self.tol * min(1.0, rows.total_weight / present)
            search = Search(family, rows, rng, tol, self.max_iter, self.accelerate, on_pass)
            start, adjust, is_fixed = self._initial(family, weights_init)
            if start is None and is_fixed:
                start = adjust(next(family.starts(Rows(sample, weights), rng)))
            count = None if self.n_init == "auto" else self.n_init
            run = search.best(sample, weights, size, count, adjust) if start is None else search.finish([fresh(start)])

        validate_data(self, X, skip_check_array=True)
        self.converged_, self.n_iter_, self.trace_ = run.converged, run.passes, np.array(run.trace)
        self._total_weight = rows.total_weight
        self._store(family, run)
        if self.tol and self.max_iter and not run.converged:
            advice = "raise max_iter or tol, or use fewer components"
            cause = advice if run.passes >= self.max_iter else "rounding swamps its steps, so use more components"
            message = f"EM had not converged after {run.passes} passes: {cause}."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _per_row(self, X: Any, wanted: int) -> Any:
        check_is_fitted(self)
        with self._rows(X) as rows:
            validate_data(self, X, skip_check_array=True, reset=False)
            tail = (len(self.weights_),) if wanted == POSTERIORS else ()
            score = functools.partial(self._scorer(), wanted=wanted)
            return rows.map(score, tail, np.intp if wanted == LABELS else np.float64)

    def predict(self, X: Any) -> Any:
        """The most probable component of each row."""
        return self._per_row(X, LABELS)

    def predict_proba(self, X: Any) -> Any:
        """The chance of each component, given each row."""
        return self._per_row(X, POSTERIORS)

    def score_samples(self, X: Any) -> Any:
        """The log-likelihood of each row."""
        return self._per_row(X, SCORES)

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def _totals(self, X: Any, sample_weight: Any) -> tuple[float, float]:
        """The log-likelihood of all the rows, and their number."""
        scores = self.score_samples(X)
        weights = _check_weights(sample_weight, len(scores))
        if weights is None:
            return float(scores.sum()), len(scores)
        return float((np.where(weights > 0, scores, 0) * weights).sum()), float(weights.sum())

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log-likelihood of the rows."""
        total, count = self._totals(X, sample_weight)
        return total / count

    def bic(self, X: Any, sample_weight: Any = None) -> float:
        """Schwarz's criterion. Lower is better."""
        total, count = self._totals(X, sample_weight)
        return -2 * total + self._n_parameters() * math.log(count)

    def aic(self, X: Any, sample_weight: Any = None) -> float:
        """Akaike's criterion. Lower is better."""
        return -2 * self._totals(X, sample_weight)[0] + 2 * self._n_parameters()

    def _draw_labels(self, n_samples: int) -> tuple[np.random.Generator, Any]:
        """Components for `sample`, in order."""
        check_is_fitted(self)
        if not (isinstance(n_samples, Integral) and n_samples >= 1):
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
