"""The scikit-learn face of each family: its parameters, and its fitted attributes in the data's own units."""

import warnings
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import ClassifierTags
from sklearn.utils._param_validation import Interval, StrOptions

from simulations.em.driver import Run
from simulations.mixtures.base import Mixture, check_initial
from simulations.mixtures.families import gaussian, multinomial
from simulations.mixtures.families.gaussian import KINDS, Gaussians
from simulations.mixtures.families.multinomial import Multinomials

_SAMPLE = 2000


class CollapseWarning(UserWarning):
    """A Gaussian component has shrunk onto a point or a plane, so its likelihood is set by the covariance floor."""


class GaussianMixture(Mixture):
    """A mixture of normal laws, with the parameters and attributes of scikit-learn's class of this name.

    Parameters that differ from it:

    - `tol`: the gain in total log-likelihood that may be left to come. 0 makes exactly `max_iter` passes.
    - `reg_covar`: the least variance in any direction. "auto" follows the data's units; 0 is no floor at all.
    - `n_init`: the number of starts, of which only the best are finished. "auto" takes 4 to 100, by their cost.
    - `init_params`: "auto" mixes several kinds of start.
    - `accelerate`: extrapolate when EM is slow. The objective still never falls.
    - `verbose`: show a progress bar. `verbose_interval` is accepted and has no effect.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = Mixture._parameter_constraints | {
        "covariance_type": [StrOptions(set(KINDS))],
        "reg_covar": [Interval(Real, 0, None, closed="left"), StrOptions({"auto"})],
        "init_params": [StrOptions(set(gaussian.RECIPES))],
        "means_init": ["array-like", None],
        "precisions_init": ["array-like", None],
        "warm_start": ["boolean"],
        "verbose_interval": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-4,
        reg_covar: float | str = "auto",
        max_iter: int = 10_000,
        n_init: int | str = "auto",
        init_params: str = "auto",
        weights_init: Any = None,
        means_init: Any = None,
        precisions_init: Any = None,
        random_state: Any = None,
        warm_start: bool = False,
        accelerate: bool = True,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.accelerate = accelerate
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    @property
    def _has_matrices(self) -> bool:
        return self.covariance_type in ("full", "tied")

    def _public_shape(self, d: int) -> tuple[int, ...]:
        k = self.n_components
        return {"full": (k, d, d), "tied": (d, d), "diag": (k, d), "spherical": (k,)}[self.covariance_type]

    def _stacked(self, public: Any, d: int) -> Any:
        """Covariances or their kin in the family's shape: (count, d, d), or (count, 1, d)."""
        if self._has_matrices:
            return np.reshape(public, (-1, d, d))
        return np.reshape(public, (len(public), 1, -1)) * np.ones(d)

    def _public(self, stacked: Any) -> Any:
        index = {"full": np.s_[:], "tied": 0, "diag": np.s_[:, 0], "spherical": np.s_[:, 0, 0]}[self.covariance_type]
        return np.ascontiguousarray(stacked[index])

    def _unit(self, scale: Any) -> Any:
        """What a covariance is multiplied by when the columns are."""
        return np.outer(scale, scale) if self._has_matrices else scale**2

    def _work(self, x: Any) -> float:
        return gaussian.work_per_row(KINDS[self.covariance_type], self.n_components, x.shape[1])

    def _sample_size(self, width: int) -> int:
        per_component = 12 * (width + 1) if self.covariance_type == "full" else 0
        return int(max(_SAMPLE, 10 * width, self.n_components * max(60, per_component)))

    def _family(self, sample: Any) -> Gaussians:
        floor = None if isinstance(self.reg_covar, str) else self.reg_covar
        return Gaussians(KINDS[self.covariance_type], self.n_components, sample, floor, self.init_params)

    def _initial(self, family: Gaussians, weights: Any) -> tuple[Any | None, Callable[[Any], Any], bool]:
        d, warm = family.d, self.warm_start and hasattr(self, "means_")
        means = check_initial("means_init", self.means_ if warm else self.means_init, (self.n_components, d))
        precisions = check_initial(
            "precisions_init", self.precisions_ if warm else self.precisions_init, self._public_shape(d)
        )
        given = [
            self.weights_ if warm else weights,
            None if means is None else (means - family.centre) / family.scale,
            None if precisions is None else self._inverse(self._stacked(precisions, d) * self._unit(family.scale)),
        ]

        def adjust(theta: Any) -> Any:
            return family.pack(
                *(own if part is None else part for own, part in zip(family.unpack(theta), given, strict=True))
            )

        if all(part is None for part in given):
            return None, lambda theta: theta, False
        return family.pack(*given) if all(part is not None for part in given) else None, adjust, means is not None

    def _inverse(self, precisions: Any) -> Any:
        if not self._has_matrices:
            if precisions.min() > 0:
                return 1 / precisions
        elif (
            np.allclose(precisions, precisions.mT, atol=1e-8 * precisions.max())
            and np.linalg.eigvalsh(precisions).min() > 0
        ):
            inverse = np.linalg.inv(precisions)
            return (inverse + inverse.mT) / 2
        raise ValueError("precisions_init must be symmetric and positive definite.")

    def _store(self, family: Gaussians, run: Run) -> None:
        factor = family.factor(run.parameters) / (family.scale[:, None] if self._has_matrices else family.scale)
        self.weights_, means, covariances = family.unpack(run.parameters)
        self.means_ = family.centre + means * family.scale
        self.covariances_ = self._public(covariances * self._unit(family.scale))
        self.precisions_cholesky_ = self._public(factor)
        self.precisions_ = self._public(factor @ factor.mT if self._has_matrices else factor**2)
        self.log_likelihood_ = run.trace[-1]
        self.lower_bounds_ = self.trace_[1:] / self._total_weight
        self.lower_bound_ = self.log_likelihood_ / self._total_weight
        if len(collapsed := family.collapsed(run.parameters)):
            which = "The shared covariance" if self.covariance_type == "tied" else f"Component {collapsed.tolist()}"
            message = (
                f"{which} collapsed onto a point or a plane of repeated values. The covariance floor sets its "
                "likelihood, so scores, BIC and AIC cannot be compared with those of other fits."
            )
            warnings.warn(message, CollapseWarning, stacklevel=3)

    def _scorer(self) -> Callable[..., Any]:
        centre, d = self.weights_ @ self.means_, self.means_.shape[1]
        theta = np.concatenate([np.sqrt(self.weights_), (self.means_ - centre).ravel()])
        factor = np.array(self._stacked(self.precisions_cholesky_, d), dtype=float, order="C")
        return gaussian.make_scorer(KINDS[self.covariance_type], centre, np.ones(d), theta, len(self.weights_), factor)

    def _n_parameters(self) -> int:
        k, d = self.means_.shape
        per_matrix = d * (d + 1) // 2
        covariance = {"full": k * per_matrix, "tied": per_matrix, "diag": k * d, "spherical": k}[self.covariance_type]
        return int(covariance + k * d + k - 1)

    def sample(self, n_samples: int = 1) -> tuple[Any, Any]:
        """Rows drawn from the fitted mixture, and the component of each."""
        rng, labels = self._draw_labels(n_samples)
        d = self.means_.shape[1]
        factors, x = self._stacked(self.precisions_cholesky_, d), rng.standard_normal((n_samples, d))
        for k, mean in enumerate(self.means_):
            own, factor = slice(*np.searchsorted(labels, [k, k + 1])), factors[k % len(factors)]
            x[own] = mean + (x[own] @ np.linalg.inv(factor) if self._has_matrices else x[own] / factor)
        return x, labels


class MultinomialMixture(Mixture):
    """A mixture of multinomial laws, for rows of counts, dense or sparse. The rows' totals may differ.

    `alpha` is the pseudo-count of a Dirichlet prior on each component's chances; 0 is maximum likelihood.
    `probabilities_init` has a row for each component. The other parameters are as in `GaussianMixture`.
    """

    _takes_counts = True
    _parameter_constraints: ClassVar[dict[str, Any]] = Mixture._parameter_constraints | {
        "alpha": [Interval(Real, 0, None, closed="left")],
        "probabilities_init": ["array-like", None],
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        alpha: float = 0,
        tol: float = 1e-4,
        max_iter: int = 10_000,
        n_init: int | str = "auto",
        weights_init: Any = None,
        probabilities_init: Any = None,
        random_state: Any = None,
        accelerate: bool = True,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.weights_init = weights_init
        self.probabilities_init = probabilities_init
        self.random_state = random_state
        self.accelerate = accelerate
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        # scikit-learn's checks read this to learn the width of `predict_proba`, for any estimator of sparse data.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_components != 2)
        return tags

    def _work(self, x: Any) -> float:
        return multinomial.work_per_row(x, self.n_components)

    def _sample_size(self, width: int) -> int:
        return int(max(_SAMPLE, self.n_components * 200))

    def _family(self, sample: Any) -> Multinomials:
        return Multinomials(self.n_components, sample, self.alpha)

    def _initial(self, family: Multinomials, weights: Any) -> tuple[Any | None, Callable[[Any], Any], bool]:
        k = self.n_components
        chances = check_initial("probabilities_init", self.probabilities_init, (k, family.d), sums_to_one=True)
        start = None if chances is None else multinomial.pack(np.ones(k) if weights is None else weights, chances)
        return (
            start,
            lambda theta: theta if weights is None else multinomial.pack(weights, family.unpack(theta)[1]),
            False,
        )

    def _store(self, family: Multinomials, run: Run) -> None:
        self.weights_, self.probabilities_ = family.unpack(run.parameters)
        self.log_likelihood_ = run.trace[-1] - family.log_prior(run.parameters)

    def _scorer(self) -> Callable[..., Any]:
        return multinomial.make_scorer(self.weights_, self.probabilities_)

    def _n_parameters(self) -> int:
        return int(self.probabilities_.size - 1)

    def sample(self, n_samples: int = 1, n_trials: Any = 1) -> tuple[Any, Any]:
        """Rows of `n_trials` counts drawn from the fitted mixture, and the component of each."""
        rng, labels = self._draw_labels(n_samples)
        trials = np.asarray(n_trials)
        if trials.dtype.kind not in "iu" or trials.shape not in ((), (n_samples,)) or trials.min() < 0:
            raise ValueError(f"n_trials={n_trials!r} must be a count, or one count for each sample.")
        return rng.multinomial(trials, self.probabilities_[labels]), labels
