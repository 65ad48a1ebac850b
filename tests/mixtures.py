"""Mixture problems, and the textbook EM step for each, in NumPy or in JAX."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from simulations import DirichletMultinomialMixture, GaussianMixture, MultinomialMixture


@dataclass(frozen=True)
class Shape:
    family: str
    rows: int
    columns: int
    components: int

    def __str__(self):
        return f"{self.family}-{self.rows}x{self.columns}-K{self.components}"

    @property
    def is_gaussian(self):
        return self.family in ("full", "tied", "diag", "spherical")

    def draw(self, separation=4.0, seed=0):
        """Data whose clusters lie about `separation` deviations apart, and a start (weights, centres, spread)."""
        rng, n, d, k = np.random.default_rng(seed), self.rows, self.columns, self.components
        labels, weights = rng.integers(k, size=n), rng.dirichlet(np.full(k, 20))
        if self.is_gaussian:
            means = rng.normal(size=(k, d)) * separation / np.sqrt(2 * d) * max(1, k ** (1 / d) / 2)
            x = rng.normal(size=(n, d)) + means[labels]
            spread = {"full": np.tile(np.eye(d), (k, 1, 1)), "tied": np.eye(d), "diag": np.ones((k, d))}
            return x, (weights, means + rng.normal(size=(k, d)) / np.sqrt(4 * d), spread.get(self.family, np.ones(k)))
        if self.family == "sparse dirichlet":
            x, (weights, chances) = replace(self, family="sparse").draw(separation, seed)
            return x, (weights, 1000 * chances)
        if self.family == "dirichlet":
            a = rng.gamma(0.5, 60 / d, (k, d)) + 0.01
            own = rng.gamma(a[labels]) + 1e-300
            x = rng.multinomial(rng.poisson(5 * d, n), own / own.sum(axis=1, keepdims=True))
            return x.astype(float), (weights, a * rng.lognormal(0, 0.3, a.shape))
        trials = 80 if self.family == "sparse" else max(20, d)
        chances = rng.dirichlet(np.full(d, 2 * trials / separation**2 / (20 if self.family == "sparse" else 1)), k)
        start = weights, 0.7 * chances + 0.3 * rng.dirichlet(np.full(d, 5), k)
        if self.family == "counts":
            return rng.multinomial(trials, chances[labels]).astype(float), start
        labels.sort()
        words = np.concatenate([rng.choice(d, (np.sum(labels == j), trials), p=chances[j]) for j in range(k)])
        starts = np.arange(n + 1, dtype=np.int32) * trials
        x = sparse.csr_array((np.ones(n * trials), rng.permutation(words).ravel().astype(np.int32), starts), (n, d))
        x.sum_duplicates()
        return x, start

    def options(self, start, steps):
        """Exactly `steps` plain steps from `start`, for our estimators and for scikit-learn's."""
        options = {"n_components": self.components, "weights_init": start[0], "tol": 0, "max_iter": steps}
        if "dirichlet" in self.family:
            return options | {"concentrations_init": start[1]}
        if not self.is_gaussian:
            return options | {"probabilities_init": start[1], "alpha": 0}
        precisions = np.linalg.inv(start[2]) if self.family in ("full", "tied") else 1 / start[2]
        given = {"means_init": start[1], "precisions_init": precisions, "reg_covar": 0}
        return options | given | {"covariance_type": self.family}

    def estimator(self, start, steps):
        kind = GaussianMixture if self.is_gaussian else MultinomialMixture
        if "dirichlet" in self.family:
            kind = DirichletMultinomialMixture
        return kind(accelerate=False, **self.options(start, steps))


def parameters(model):
    if hasattr(model, "probabilities_"):
        return model.weights_, model.probabilities_
    return model.weights_, model.means_, model.covariances_


def prepare(family, x):
    """What a careful peer works out once, before its loop."""
    if family == "tied":
        return x, x.T @ x
    if family in ("diag", "spherical"):
        return x, x * x if family == "diag" else (x * x).sum(axis=1, keepdims=True)
    return x, None


def softmax(joint):
    """Down the columns, and in place for NumPy. Components come first, so that each reduction runs along long rows."""
    xp = joint.__array_namespace__()
    joint -= joint.max(axis=0)
    joint = np.exp(joint, out=joint) if xp is np else xp.exp(joint)
    joint /= joint.sum(axis=0)
    return joint


def step(family, data, start, xp=np):
    """One EM step, by matrix products."""
    (x, extra), (weights, centres, *spread) = data, start
    n, d = x.shape
    if family in ("counts", "sparse"):
        joint = xp.log(centres) @ x.T if family == "counts" else (x @ xp.log(centres).T).T
        joint += xp.log(weights)[:, None]
        r = softmax(joint)
        totals = r @ x if family == "counts" else (x.T @ r.T).T
        return r.sum(axis=1) / n, totals / totals.sum(axis=1, keepdims=True)

    (spread,) = spread
    if family == "full":
        factors = xp.linalg.inv(xp.linalg.cholesky(spread))
        whitened = ((x - mean) @ factor.T for mean, factor in zip(centres, factors, strict=True))
        joint = xp.stack([xp.einsum("ij,ij->i", y, y) for y in whitened]) * -0.5
        constant = xp.log(xp.diagonal(factors, axis1=1, axis2=2)).sum(axis=1)
    else:
        variances = spread.reshape(len(spread), -1)
        slopes = xp.linalg.solve(spread, centres.T).T if family == "tied" else centres / variances
        joint, constant = slopes @ x.T, -0.5 * (slopes * centres).sum(axis=1)
        if family != "tied":
            joint -= (0.5 / variances) @ extra.T
            constant -= 0.5 * d * xp.log(variances).mean(axis=1)
    joint += (constant + xp.log(weights))[:, None]
    r = softmax(joint)
    mass = r.sum(axis=1)
    means = r @ x / mass[:, None]
    if family == "full":
        roots = ((x - mean) * xp.sqrt(share)[:, None] for mean, share in zip(means, r, strict=True))
        spread = xp.stack([root.T @ root for root in roots]) / mass[:, None, None]
    elif family == "tied":
        spread = (extra - (means.T * mass) @ means) / n
    elif family == "diag":
        spread = r @ extra / mass[:, None] - means**2
    else:
        spread = (r @ extra[:, 0] / mass - (means**2).sum(axis=1)) / d
    return mass / n, means, spread


def minka_step(counts, weights, concentrations):
    """One EM step for a Dirichlet-multinomial mixture, on the nonzero entries of a CSR matrix."""
    totals, scales, a = counts.sum(axis=1), concentrations.sum(axis=1, keepdims=True), concentrations

    def of_entries(function, own):
        values = function(counts.data + own[counts.indices]) - function(own)[counts.indices]
        return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)

    joint = np.array([of_entries(special.gammaln, own).sum(axis=1) for own in a]) + np.log(weights)[:, None]
    r = softmax(joint + special.gammaln(scales) - special.gammaln(totals + scales))
    above = np.array([share @ of_entries(special.digamma, own) for share, own in zip(r, a, strict=True)])
    below = np.sum(r * (special.digamma(totals + scales) - special.digamma(scales)), axis=1, keepdims=True)
    return r.mean(axis=1), np.maximum(a * above / below, 1e-10)


def textbook(family, x, start, steps):
    data = prepare(family, x)
    for _ in range(steps):
        start = step(family, data, start)
    return start
