"""The scikit-learn face of each family: its parameters, and its fitted attributes in the data's own units.

Pickles name this module and the estimators' attributes, so neither may change.
"""

import warnings
from collections.abc import Callable
from numbers import Integral, Real
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import ClassifierTags, Tags

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.rows import Data
from simulations.mixtures.data.subsample import Subsample
from simulations.mixtures.data.validation import check_initial
from simulations.mixtures.families import multinomial
from simulations.mixtures.families.family import GivenStart, Scorer
from simulations.mixtures.families.gaussian import collapse, gaussians
from simulations.mixtures.families.gaussian.coordinates import Coordinates, coordinates_for
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.gaussians import Gaussians
from simulations.mixtures.families.gaussian.starts import RECIPES, StartKind
from simulations.mixtures.families.gaussian.steps import make_scorer
from simulations.mixtures.families.multinomial import Multinomials
from simulations.mixtures.mixture import Mixture, RandomState
from simulations.mixtures.restarts.race import Fit
from simulations.private import Interval, StrOptions

# The rows of the sample on which starts are tried: at least so many in all, for each column, and for each component.
_SAMPLE = 2000
_ROWS_PER_COLUMN = 10
_ROWS_PER_GAUSSIAN, _ROWS_PER_FULL_GAUSSIAN_AND_COLUMN, _ROWS_PER_MULTINOMIAL = 60, 12, 200


class CollapseWarning(UserWarning):
    """A Gaussian component has shrunk onto a point or a plane, so its likelihood is set by the covariance floor."""


class GaussianMixture(Mixture[Gaussians]):
    """A mixture of normal laws, with the parameters and attributes of scikit-learn's class of this name.

    Parameters that differ from it:

    - `tol`: the gain in total log-likelihood that may be left to come. 0 makes exactly `max_iter` passes.
    - `reg_covar`: the least variance in any direction. "auto" follows the data's units; 0 is no floor at all.
    - `n_init`: the number of starts, of which only the best are finished. "auto" takes 4 to 100, by their cost.
    - `init_params`: "auto" mixes several kinds of start.
    - `accelerate`: extrapolate when EM is slow. The objective still never falls.
    - `verbose`: show a progress bar. `verbose_interval` is accepted and has no effect.
    """

    _constraints: ClassVar[dict[str, list[object]]] = Mixture._constraints | {
        "covariance_type": [StrOptions({kind.value for kind in Covariance})],
        "reg_covar": [Interval(Real, 0, None, closed="left"), StrOptions({"auto"})],
        "init_params": [StrOptions(set(RECIPES))],
        "means_init": ["array-like", None],
        "precisions_init": ["array-like", None],
        "warm_start": ["boolean"],
        "verbose_interval": [Interval(Integral, 1, None, closed="left")],
    }

    means_: Floats
    covariances_: Floats
    precisions_: Floats
    precisions_cholesky_: Floats

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: Literal["full", "tied", "diag", "spherical"] = "full",
        tol: float = 1e-4,
        reg_covar: float | Literal["auto"] = "auto",
        max_iter: int = 10_000,
        n_init: int | Literal["auto"] = "auto",
        init_params: StartKind = "auto",
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: RandomState = None,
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
    def _kind(self) -> Covariance:
        return Covariance(self.covariance_type)

    def _work(self, x: Data) -> float:
        return gaussians.work_per_row(self._kind, self.n_components, x.shape[1])

    def _sample_size(self, width: int) -> int:
        each = _ROWS_PER_GAUSSIAN
        if self._kind is Covariance.FULL:
            each = max(each, _ROWS_PER_FULL_GAUSSIAN_AND_COLUMN * (width + 1))
        return int(max(_SAMPLE, _ROWS_PER_COLUMN * width, self.n_components * each))

    def _family(self, width: int, sample: Callable[[], Subsample]) -> Gaussians:
        coordinates = coordinates_for(sample().x, self._kind, None if self.reg_covar == "auto" else self.reg_covar)
        return Gaussians(self._kind, self.n_components, coordinates, self.init_params)

    def _given_start(self, family: Gaussians, width: int, weights: Floats | None) -> GivenStart:
        means, precisions = self.means_init, self.precisions_init
        if self.warm_start and hasattr(self, "means_"):
            weights, means, precisions = self.weights_, self.means_, self.precisions_
        return family.given_start(
            weights,
            check_initial("means_init", means, (self.n_components, width)),
            check_initial("precisions_init", precisions, self._kind.public_shape(self.n_components, width)),
        )

    def _store(self, family: Gaussians, fit: Fit, total_weight: float) -> None:
        kind, scale = self._kind, family.coordinates.scale
        parts = family.packing.unpack(fit.parameters)
        factor = family.packing.factor(fit.parameters) / (scale[:, None] if kind.has_matrices else scale)
        self.weights_ = parts.weights
        self.means_ = family.coordinates.centre + parts.means * scale
        self.covariances_ = kind.public(parts.covariances * kind.unit(scale)).copy()
        self.precisions_cholesky_ = kind.public(factor).copy()
        self.precisions_ = kind.public(factor @ factor.mT if kind.has_matrices else factor**2).copy()
        self.log_likelihood_ = fit.trace[-1]
        self.lower_bounds_ = self.trace_[1:] / total_weight
        self.lower_bound_ = self.log_likelihood_ / total_weight
        collapsed = collapse.collapsed(family.packing, parts)
        if len(collapsed):
            which = "The shared covariance" if kind.is_shared else f"Component {collapsed.tolist()}"
            message = (
                f"{which} collapsed onto a point or a plane of repeated values. The covariance floor sets its "
                "likelihood, so scores, BIC and AIC cannot be compared with those of other fits."
            )
            warnings.warn(message, CollapseWarning, stacklevel=3)

    def _scorer(self) -> Scorer:
        (k, d), centre = self.means_.shape, self.weights_ @ self.means_
        theta = np.concatenate([np.sqrt(self.weights_), (self.means_ - centre).ravel()])
        factor = np.array(self._kind.stacked(self.precisions_cholesky_, d), dtype=float, order="C")
        return make_scorer(self._kind, Coordinates(centre, np.ones(d), np.zeros(d)), theta, k, factor)

    def _n_parameters(self) -> int:
        k, d = self.means_.shape
        return self._kind.free_parameters(k, d) + k * d + k - 1

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indices]:
        """Rows drawn from the fitted mixture, and the component of each."""
        rng, labels = self._draw_labels(n_samples)
        kind, d = self._kind, self.means_.shape[1]
        factors, x = kind.stacked(self.precisions_cholesky_, d), rng.standard_normal((n_samples, d))
        for k, mean in enumerate(self.means_):
            own, factor = slice(*np.searchsorted(labels, [k, k + 1])), factors[0 if kind.is_shared else k]
            x[own] = mean + (x[own] @ np.linalg.inv(factor) if kind.has_matrices else x[own] / factor)
        return x, labels


class MultinomialMixture(Mixture[Multinomials]):
    """A mixture of multinomial laws, for rows of counts, dense or sparse. The rows' totals may differ.

    `alpha` is the pseudo-count of a Dirichlet prior on each component's chances; 0 is maximum likelihood.
    `probabilities_init` has a row for each component. The other parameters are as in `GaussianMixture`.
    """

    _takes_counts = True
    _constraints: ClassVar[dict[str, list[object]]] = Mixture._constraints | {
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
        n_init: int | Literal["auto"] = "auto",
        weights_init: ArrayLike | None = None,
        probabilities_init: ArrayLike | None = None,
        random_state: RandomState = None,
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        # scikit-learn's checks read this to learn the width of `predict_proba`, for any estimator of sparse data.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_components != 2)
        return tags

    def _work(self, x: Data) -> float:
        return multinomial.work_per_row(x, self.n_components)

    def _sample_size(self, width: int) -> int:
        return int(max(_SAMPLE, self.n_components * _ROWS_PER_MULTINOMIAL))

    def _family(self, width: int, sample: Callable[[], Subsample]) -> Multinomials:
        return Multinomials(self.n_components, width, self.alpha)

    def _given_start(self, family: Multinomials, width: int, weights: Floats | None) -> GivenStart:
        shape = (self.n_components, width)
        return family.given_start(
            weights, check_initial("probabilities_init", self.probabilities_init, shape, sums_to_one=True)
        )

    def _store(self, family: Multinomials, fit: Fit, total_weight: float) -> None:
        self.weights_, self.probabilities_ = family.unpack(fit.parameters)
        self.log_likelihood_ = fit.trace[-1] - family.log_prior(fit.parameters)

    def _scorer(self) -> Scorer:
        return multinomial.make_scorer(self.weights_, self.probabilities_)

    def _n_parameters(self) -> int:
        return int(self.probabilities_.size - 1)

    def sample(self, n_samples: int = 1, n_trials: ArrayLike = 1) -> tuple[Indices, Indices]:
        """Rows of `n_trials` counts drawn from the fitted mixture, and the component of each."""
        rng, labels = self._draw_labels(n_samples)
        trials = np.asarray(n_trials)
        if trials.dtype.kind not in "iu" or trials.shape not in ((), (n_samples,)) or trials.min() < 0:
            raise ValueError(f"n_trials={n_trials!r} must be a count, or one count for each sample.")
        return rng.multinomial(trials, self.probabilities_[labels]), labels
