"""The scikit-learn face of each family: its parameters, and its fitted attributes in the data's own units.

Pickles name this module and the estimators' attributes, so neither may change.
"""

import warnings
from numbers import Integral, Real
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from simulations.arrays import Floats, Indices
from simulations.mixtures.count_mixture import CountMixture
from simulations.mixtures.data.rows import Data, Rows
from simulations.mixtures.data.subsample import is_small
from simulations.mixtures.data.validation import check_attribute, check_initial
from simulations.mixtures.families.counts import dirichlet, multinomial
from simulations.mixtures.families.counts.dirichlet import DirichletMultinomials
from simulations.mixtures.families.counts.multinomial import Multinomials
from simulations.mixtures.families.counts.smoothing import unit_count
from simulations.mixtures.families.family import GivenStart, Scorer
from simulations.mixtures.families.gaussian import gaussians, public
from simulations.mixtures.families.gaussian.coordinates import coordinates_for
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.gaussians import Gaussians
from simulations.mixtures.families.gaussian.starts import RECIPES, StartKind
from simulations.mixtures.kernels.rising import LEAST
from simulations.mixtures.mixture import LEAST_SAMPLE, Mixture, RandomState
from simulations.mixtures.restarts.race import Fit
from simulations.private import Interval, StrOptions

# The rows of the sample on which starts are tried: at least so many for each column, and for each component.
_ROWS_PER_COLUMN = 10
_ROWS_PER_GAUSSIAN, _ROWS_PER_FULL_GAUSSIAN_AND_COLUMN = 60, 12


class CollapseWarning(UserWarning):
    """A Gaussian component has shrunk onto a point or a plane, so its likelihood is set by the covariance floor."""


class GaussianMixture(Mixture[Gaussians]):
    """A mixture of normal laws, fitted by EM. A program written for scikit-learn's class of this name runs with it.

    Args:
        n_components: The number of clusters.
        covariance_type: "full" or "diag" for a matrix or its diagonal for each component, "tied" for one shared matrix,
            or "spherical" for one variance each.
        reg_covar: The least variance in any direction. "auto" follows the data's units and rounding, and 0 is no floor.
        init_params: The kind of start. "auto" mixes several, and scikit-learn's four names choose one.
        means_init: The means to start from, one to a row.
        precisions_init: The inverse covariances to start from, in the shape of `precisions_`.
        warm_start: Whether to start from the last fit.
        tol: The gain in total log-likelihood that may be left to come. With 0 and no acceleration, a fit makes exactly
            `max_iter` steps.
        max_iter: The most passes over the data.
        n_init: The number of starts, of which only the best are finished. "auto" takes 4 to 100, by their cost.
        weights_init: The weights to start from.
        random_state: A seed or a `RandomState`, as in scikit-learn.
        accelerate: Whether to extrapolate when EM is slow. The objective still never falls.
        verbose: Whether to show a progress bar.
        verbose_interval: Accepted as in scikit-learn, and without effect.

    Attributes:
        weights_: The weight of each component. They are in falling order, unless an initial value was given.
        log_likelihood_: The total at the fitted parameters, without any prior.
        trace_: The objective at the start of the last run and at each accepted iterate.
        n_iter_: The passes over all the data.
        converged_: Whether `tol` was reached.
        means_: One to a row.
        covariances_: In the shape that scikit-learn gives them, as are `precisions_` and `precisions_cholesky_`.
        collapsed_: Whether a component is a point mass or flat, other than by resting on a column's rounding.

    Example:
        >>> rng = np.random.default_rng(0)
        >>> x = np.vstack([rng.normal(0, 1, (300, 2)), rng.normal(6, 1, (200, 2))])
        >>> assert np.allclose(GaussianMixture(2).fit(x).weights_, [0.6, 0.4])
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
        return int(max(LEAST_SAMPLE, _ROWS_PER_COLUMN * width, self.n_components * each))

    def _family(self, rows: Rows, sample: Rows, rng: np.random.Generator) -> Gaussians:
        least_variance = None if self.reg_covar == "auto" else self.reg_covar
        is_whole = is_small(rows, self._sample_size(rows.width))
        coordinates = coordinates_for(rows, sample, is_whole, self._kind, self.n_components, least_variance)
        family = Gaussians(self._kind, int(self.n_components), coordinates, self.init_params)
        if any(given is None for given in (self.weights_init, self.means_init, self.precisions_init)):
            family.fit_pilot(sample, rng)
        return family

    def _given_start(self, family: Gaussians, width: int, weights: Floats | None) -> GivenStart:
        means, precisions = self.means_init, self.precisions_init
        if self.warm_start and hasattr(self, "means_"):
            weights, means, precisions = self.weights_, self.means_, self.precisions_
        return family.given_start(
            weights,
            check_initial("means_init", means, (self.n_components, width)),
            check_initial("precisions_init", precisions, self._kind.public_shape(self.n_components, width)),
        )

    def _weights(self, family: Gaussians, theta: Floats) -> Floats:
        return family.packing.weights(theta)

    def _store(self, family: Gaussians, fit: Fit, order: Indices, total_weight: float) -> None:
        kind, scale = self._kind, family.coordinates.scale
        parts, factor = family.packing.unpack(fit.parameters), family.packing.factor(fit.parameters)
        self.log_likelihood_ = fit.trace[-1] - family.log_prior(fit.parameters, factor)
        self.lower_bounds_ = self.trace_[1:] / total_weight
        self.lower_bound_ = self.log_likelihood_ / total_weight

        own = np.zeros(1, dtype=np.intp) if kind.is_shared else order
        factor = factor[own] / (scale[:, None] if kind.has_matrices else scale)
        self.means_ = family.coordinates.centre + parts.means[order] * scale
        self.covariances_ = kind.public(parts.covariances[own] * kind.unit(scale)).copy()
        self.precisions_cholesky_ = kind.public(factor).copy()
        self.precisions_ = kind.public(factor @ factor.mT if kind.has_matrices else factor**2).copy()

        collapsed = np.flatnonzero(np.isin(own, family.collapsed(parts)))
        self.collapsed_ = bool(len(collapsed))
        if self.collapsed_:
            which = "The shared covariance" if kind.is_shared else f"Component {collapsed.tolist()}"
            message = (
                f"{which} collapsed onto a point or a plane of repeated values. The covariance floor sets its "
                "likelihood, so scores, BIC and AIC cannot be compared with those of other fits."
            )
            warnings.warn(message, CollapseWarning, stacklevel=3)

    def _scorer(self, width: int) -> Scorer:
        weights = self._checked_weights()
        means = check_attribute("means_", self.means_, (len(weights), width))
        return public.scorer_of(self._kind, weights, means, self.precisions_cholesky_)

    def _n_parameters(self) -> int:
        k, d = np.shape(self.means_)
        return self._kind.free_parameters(k, d) + k * d + k - 1

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indices]:
        """Rows drawn from the fitted mixture, and the component of each."""
        rng, labels = self._draw_labels(n_samples)
        means = check_attribute("means_", self.means_, (len(self.weights_), None))
        return public.draw_rows(self._kind, means, self.covariances_, labels, rng), labels


class MultinomialMixture(CountMixture[Multinomials]):
    """A mixture of multinomial laws, for rows of counts, dense or sparse. The rows' totals may differ.

    Args:
        n_components: The number of clusters.
        alpha: Added to each component's count of each outcome. "auto" chooses it from the data, and 0 is maximum
            likelihood.
        probabilities_init: The probabilities to start from, a row for each component.
        tol: The gain in total log-likelihood that may be left to come. With 0 and no acceleration, a fit makes exactly
            `max_iter` steps.
        max_iter: The most passes over the data.
        n_init: The number of starts, of which only the best are finished. "auto" takes 4 to 100, by their cost.
        weights_init: The weights to start from.
        random_state: A seed or a `RandomState`, as in scikit-learn.
        accelerate: Whether to extrapolate when EM is slow. The objective still never falls.
        verbose: Whether to show a progress bar.

    Attributes:
        weights_: The weight of each component. They are in falling order, unless an initial value was given.
        log_likelihood_: The total at the fitted parameters, without any prior.
        trace_: The objective at the start of the last run and at each accepted iterate.
        n_iter_: The passes over all the data.
        converged_: Whether `tol` was reached.
        probabilities_: A row for each component.
        alpha_: The smoothing that was used. Passing it back gives the same fit.

    Example:
        >>> counts = np.repeat([[9, 1, 0], [8, 1, 1], [0, 2, 8], [1, 0, 9]], 20, axis=0)
        >>> labels = MultinomialMixture(2).fit_predict(counts)
        >>> assert labels[0] == labels[20] != labels[40]
    """

    _constraints: ClassVar[dict[str, list[object]]] = Mixture._constraints | {
        "alpha": [Interval(Real, 0, None, closed="left"), StrOptions({"auto"})],
        "probabilities_init": ["array-like", None],
    }

    alpha_: float

    def __init__(
        self,
        n_components: int = 2,
        *,
        alpha: float | Literal["auto"] = "auto",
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

    def _family_of_counts(self, rows: Rows, sample: Rows) -> Multinomials:
        return Multinomials(int(self.n_components), rows.width, unit_count(rows, sample), self.alpha)

    def _given_start(self, family: Multinomials, width: int, weights: Floats | None) -> GivenStart:
        shape = (self.n_components, width)
        return family.given_start(
            weights, check_initial("probabilities_init", self.probabilities_init, shape, sums_to_one=True)
        )

    def _weights(self, family: Multinomials, theta: Floats) -> Floats:
        return family.unpack(theta).weights

    def _store(self, family: Multinomials, fit: Fit, order: Indices, total_weight: float) -> None:
        self.probabilities_ = family.unpack(fit.parameters).probabilities[order]
        self.log_likelihood_ = fit.trace[-1] - family.log_prior(fit.parameters)
        self.alpha_, self.collapsed_ = family.alpha, False

    def _checked_probabilities(self, width: int | None) -> Floats:
        given = check_attribute("probabilities_", self.probabilities_, (len(self.weights_), width), least=0)
        if not given.any(axis=1).all():
            raise ValueError("Each row of probabilities_ must sum to 1.")
        return given / given.sum(axis=1, keepdims=True)

    def _scorer(self, width: int) -> Scorer:
        return multinomial.make_scorer(self._checked_weights(), self._checked_probabilities(width))

    def _n_parameters(self) -> int:
        return np.size(self.probabilities_) - 1

    def _draw_probabilities(self, labels: Indices, rng: np.random.Generator) -> Floats:
        return self._checked_probabilities(None)[labels]


class DirichletMultinomialMixture(CountMixture[DirichletMultinomials]):
    """A mixture for rows of counts that vary more than a multinomial's, as real ones do.

    Each row has probabilities of its own, drawn from its component's Dirichlet law.

    Args:
        n_components: The number of clusters.
        concentrations_init: The Dirichlet parameters to start from, a row for each component.
        tol: The gain in total log-likelihood that may be left to come. With 0 and no acceleration, a fit makes exactly
            `max_iter` steps.
        max_iter: The most passes over the data.
        n_init: The number of starts, of which only the best are finished. "auto" takes 4 to 100, by their cost.
        weights_init: The weights to start from.
        random_state: A seed or a `RandomState`, as in scikit-learn.
        accelerate: Whether to extrapolate when EM is slow. The objective still never falls.
        verbose: Whether to show a progress bar.

    Attributes:
        weights_: The weight of each component. They are in falling order, unless an initial value was given.
        log_likelihood_: The total at the fitted parameters, without any prior.
        trace_: The objective at the start of the last run and at each accepted iterate.
        n_iter_: The passes over all the data.
        converged_: Whether `tol` was reached.
        concentrations_: The Dirichlet parameters of each component. The larger their sum, the more alike its rows.
        probabilities_: Each row of those over its sum.

    Example:
        >>> counts = np.repeat([[9, 1, 0], [8, 1, 1], [0, 2, 8], [1, 0, 9]], 20, axis=0)
        >>> assert DirichletMultinomialMixture(2).fit(counts).concentrations_.shape == (2, 3)
    """

    _constraints: ClassVar[dict[str, list[object]]] = Mixture._constraints | {
        "concentrations_init": ["array-like", None]
    }

    concentrations_: Floats

    def __init__(
        self,
        n_components: int = 2,
        *,
        tol: float = 1e-4,
        max_iter: int = 10_000,
        n_init: int | Literal["auto"] = "auto",
        weights_init: ArrayLike | None = None,
        concentrations_init: ArrayLike | None = None,
        random_state: RandomState = None,
        accelerate: bool = True,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.weights_init = weights_init
        self.concentrations_init = concentrations_init
        self.random_state = random_state
        self.accelerate = accelerate
        self.verbose = verbose

    def _family_of_counts(self, rows: Rows, sample: Rows) -> DirichletMultinomials:
        return DirichletMultinomials(int(self.n_components), rows, sample)

    def _given_start(self, family: DirichletMultinomials, width: int, weights: Floats | None) -> GivenStart:
        given = check_initial("concentrations_init", self.concentrations_init, (self.n_components, width))
        if given is not None and given.min() <= 0:
            raise ValueError("concentrations_init must be positive.")
        return family.given_start(weights, given)

    def _weights(self, family: DirichletMultinomials, theta: Floats) -> Floats:
        return family.unpack(theta).weights

    def _store(self, family: DirichletMultinomials, fit: Fit, order: Indices, total_weight: float) -> None:
        _, shares, scales = family.unpack(fit.parameters)
        self.probabilities_ = np.ascontiguousarray(shares.T[order])
        self.concentrations_ = self.probabilities_ * scales[order, None]
        self.log_likelihood_, self.collapsed_ = fit.trace[-1], False

    def _checked_concentrations(self, width: int | None) -> Floats:
        return check_attribute("concentrations_", self.concentrations_, (len(self.weights_), width), least=LEAST)

    def _scorer(self, width: int) -> Scorer:
        return dirichlet.make_scorer(self._checked_weights(), self._checked_concentrations(width))

    def _n_parameters(self) -> int:
        return np.size(self.concentrations_) + len(self.weights_) - 1

    def _draw_probabilities(self, labels: Indices, rng: np.random.Generator) -> Floats:
        concentrations = self._checked_concentrations(None)
        sizes = np.bincount(labels, minlength=len(concentrations))
        return np.concatenate([rng.dirichlet(own, size) for own, size in zip(concentrations, sizes, strict=True)])
