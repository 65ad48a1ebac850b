"""Sound floating-point code beside plausible code that is unstable. No pair gives a tolerance."""

import importlib.util
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.linalg
from scipy import special, stats
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances

from identities import (
    Gamma,
    accurate,
    claim,
    derivative,
    floating,
    integer,
    matrix,
    positive,
    positive_definite,
    real,
    vector,
)

SINGLE = np.float32


class Pair(NamedTuple):
    name: str
    domains: dict
    exact: Callable
    sound: Callable
    unstable: Callable
    dtype: type = np.float64

    @property
    def can_run(self):
        return "jax" not in self.name or importlib.util.find_spec("jax") is not None

    def statement(self, code):
        """The claim that a user would write. Its arguments are called a, b and c."""
        exact, dtype = self.exact, self.dtype
        functions = (
            lambda a: accurate(floating(code, dtype)(a), exact(a)),
            lambda a, b: accurate(floating(code, dtype)(a, b), exact(a, b)),
            lambda a, b, c: accurate(floating(code, dtype)(a, b, c), exact(a, b, c)),
        )
        return claim(**self.domains)(functions[len(self.domains.keys() & set("abc")) - 1])


def jax_gradient(make):
    """`make(jax, jnp)` gives a function. JAX is imported only when its gradient is first taken."""
    compiled = []

    def gradient(*args):
        if not compiled:
            import jax

            compiled.append(jax.jit(jax.grad(make(jax, jax.numpy))))
        return compiled[0](*args)

    return gradient


def distance(u, v):
    return np.sqrt(np.sum((u - v) ** 2))


def normal_log_density(x, mean, std):
    return -(((x - mean) / std) ** 2) / 2 - np.log(std * np.sqrt(2 * np.pi))


def expanded_normal_log_density(x, mean, std):
    return -(x * x - 2 * x * mean + mean * mean) / (2 * std * std) - np.log(std * np.sqrt(2 * np.pi))


def taylor_expm(a):
    return sum(np.linalg.matrix_power(a, k) / float(math.factorial(k)) for k in range(120))


def all_distances(x):
    return np.sqrt(np.sum((x[:, None] - x) ** 2, axis=2))


def distances_that_switch(x):
    """As PyTorch's cdist does above 25 rows."""
    return all_distances(x) if len(x) <= 25 else pairwise_distances(x)


WIDE = real(-1e6, 1e6)

DEVELOPED_ON = [
    Pair("log1p", {"a": real(-1, open=True)}, lambda x: np.log(1 + x), np.log1p, lambda x: np.log(1 + x)),
    Pair("expm1 single", {"a": real(-80, 80)}, lambda x: np.exp(x) - 1, np.expm1, lambda x: np.exp(x) - 1, SINGLE),
    Pair("variance", {"a": vector("n", WIDE)}, np.var, np.var, lambda x: np.mean(x * x) - np.mean(x) ** 2),
    Pair(
        "variance single",
        {"a": vector("n", WIDE)},
        np.var,
        lambda x: np.var(x - x[0]),
        lambda x: np.mean(x * x) - np.mean(x) ** 2,
        SINGLE,
    ),
    Pair(
        "rolling variance",
        {"a": vector(4, real(-1e12, 1e12))},
        lambda x: np.var(x[-2:]),
        lambda x: np.var(x[-2:]),
        lambda x: pd.Series(x).rolling(2).var(ddof=0).iloc[-1],
    ),
    Pair(
        "distance",
        {"a": vector("n", WIDE), "b": vector("n", WIDE)},
        distance,
        lambda u, v: math.dist(u, v),
        lambda u, v: pairwise_distances([u], [v])[0, 0],
    ),
    Pair(
        "distances above 25 rows",
        {"a": matrix("n", 2, real(1, 1e6))},
        all_distances,
        lambda x: cdist(x, x),
        distances_that_switch,
    ),
    Pair(
        "logsumexp",
        {"a": vector("n", WIDE)},
        special.logsumexp,
        special.logsumexp,
        lambda x: np.log(np.exp(x).sum()),
    ),
    Pair(
        "normal CDF",
        {"a": real(-35, 35)},
        special.ndtr,
        special.ndtr,
        lambda x: (1 + math.erf(x / 2**0.5)) / 2,
    ),
    Pair(
        "matrix exponential",
        {"a": matrix(2, 2, real(-30, 30))},
        scipy.linalg.expm,
        scipy.linalg.expm,
        taylor_expm,
    ),
    Pair(
        "normal log density",
        {"a": WIDE, "b": WIDE, "c": real(1e-6, 1e6)},
        normal_log_density,
        stats.norm.logpdf,
        expanded_normal_log_density,
    ),
    Pair(
        "gamma log density",
        {"a": real(-1e3, 1e3), "b": real(1.5, 1e3)},
        lambda x, shape: np.log(Gamma(shape).pdf(x)),
        stats.gamma.logpdf,
        lambda x, shape: np.log(stats.gamma.pdf(x, shape)),
    ),
    Pair(
        "softplus single",
        {"a": real()},
        lambda x: np.logaddexp(0, x),
        lambda x: np.logaddexp(0, x),
        lambda x: np.log(1 + np.exp(x)),
        SINGLE,
    ),
    Pair(
        "log determinant",
        {"n": integer(1, 6), "a": positive_definite("n", max_condition=1e4)},
        lambda a: np.log(np.linalg.det(a)),
        lambda a: np.linalg.slogdet(a)[1],
        lambda a: np.log(np.linalg.det(a.astype(SINGLE))).astype(float),
    ),
    Pair(
        "jax gradient of softplus",
        {"a": real(-1e3, 1e3)},
        lambda x: derivative(lambda t: np.log(1 + np.exp(t)), x),
        jax_gradient(lambda jax, jnp: jax.nn.softplus),
        jax_gradient(lambda jax, jnp: lambda x: jnp.log(1 + jnp.exp(x))),
        SINGLE,
    ),
    Pair(
        "lower incomplete gamma",
        {"a": real(0.01, 100), "b": positive(1e3)},
        special.gammainc,
        special.gammainc,
        lambda a, x: 1 - special.gammaincc(a, x),
    ),
]
"""The checker was developed on these."""
