"""More pairs, written once the checker was finished, so that it could not be fitted to them."""

import math

import numpy as np
import scipy.linalg
from scipy import special, stats

from identities import (
    complex_number,
    derivative,
    integer,
    matrix,
    positive,
    positive_definite,
    probabilities,
    real,
    vector,
)
from tests.practice.pairs import SINGLE, WIDE, Pair, jax_gradient


def smaller_root(b, c):
    """Of x² − bx + c."""
    return (b - np.sqrt(b * b - 4 * c)) / 2


def angle(u, v):
    return np.arctan2(abs(u[0] * v[1] - u[1] * v[0]), u @ v)


def covariance(x, y):
    return np.mean((x - x.mean()) * (y - y.mean()))


def slope(y):
    """Of the least-squares line through points a second apart, with Unix times."""
    t = 1.7e9 + np.arange(len(y))
    return covariance(t, y) / covariance(t, t)


def slope_from_sums(y):
    t, n = 1.7e9 + np.arange(len(y)), len(y)
    return (n * t @ y - t.sum() * y.sum()) / (n * t @ t - t.sum() ** 2)


def gram_schmidt_loss(a):
    """QᵀQ, for the classical algorithm."""
    q = np.zeros_like(a)
    for j in range(a.shape[1]):
        column = a[:, j] - q[:, :j] @ (q[:, :j].T @ a[:, j])
        q[:, j] = column / np.linalg.norm(column)
    return q.T @ q


def householder_loss(a):
    q = np.linalg.qr(a)[0]
    return q.T @ q


def fft_with_single_roots(x):
    roots = np.exp(-2j * np.pi * np.arange(len(x)) / len(x)).astype(np.complex64)
    return roots[np.outer(range(len(x)), range(len(x))) % len(x)] @ x


HELD_OUT = [
    Pair(
        "quadratic root",
        {"a": real(3, 1e12), "b": real(-1, 1)},
        smaller_root,
        lambda b, c: 2 * c / (b + np.sqrt(b * b - 4 * c)),
        smaller_root,
    ),
    Pair(
        "versine single",
        {"a": real(-3, 3)},
        lambda x: 1 - np.cos(x),
        lambda x: 2 * np.sin(x / 2) ** 2,
        lambda x: 1 - np.cos(x),
        SINGLE,
    ),
    Pair(
        "angle between vectors",
        {"a": vector(2, real(1, 100)), "b": vector(2, real(1, 100))},
        angle,
        angle,
        lambda u, v: np.arccos(np.clip(u @ v / np.linalg.norm(u) / np.linalg.norm(v), -1, 1)),
    ),
    Pair(
        "covariance",
        {"a": vector("n", WIDE), "b": vector("n", WIDE)},
        covariance,
        covariance,
        lambda x, y: np.mean(x * y) - x.mean() * y.mean(),
    ),
    Pair(
        "slope against time",
        {"n": integer(3, 9), "a": vector("n", WIDE)},
        slope,
        lambda y: slope(y - y[0]),
        slope_from_sums,
    ),
    Pair(
        "softmax single",
        {"a": vector("n", real(-1e3, 1e3))},
        special.softmax,
        special.softmax,
        lambda x: np.exp(x) / np.exp(x).sum(),
        SINGLE,
    ),
    Pair(
        "log sigmoid",
        {"a": real(-700, 700)},
        special.log_expit,
        special.log_expit,
        lambda x: np.log(1 / (1 + np.exp(-x))),
    ),
    Pair(
        "inverse hyperbolic sine",
        {"a": WIDE},
        np.arcsinh,
        np.arcsinh,
        lambda x: np.log(x + np.sqrt(x * x + 1)),
    ),
    Pair(
        "geometric mean single",
        {"a": vector("n", real(1e-3, 1e3))},
        lambda x: np.exp(np.mean(np.log(x))),
        stats.gmean,
        lambda x: np.prod(x) ** (1 / len(x)),
        SINGLE,
    ),
    Pair(
        "Poisson log mass",
        {"a": integer(0, 1000), "b": positive(1e3)},
        lambda k, mean: k * np.log(mean) - mean - special.gammaln(k + 1),
        stats.poisson.logpmf,
        lambda k, mean: np.log(mean**k * np.exp(-mean) / special.factorial(k)),
    ),
    Pair(
        "chance of at least one",
        {"a": real(0, 1, open=True), "b": integer(1, 1000)},
        lambda p, n: 1 - (1 - p) ** n,
        lambda p, n: -math.expm1(n * math.log1p(-p)),
        lambda p, n: 1 - (1 - p) ** n,
    ),
    Pair(
        "entropy",
        {"a": probabilities("n")},
        lambda p: special.entr(p).sum(),
        lambda p: special.entr(p).sum(),
        lambda p: -np.sum(p * np.log(p)),
    ),
    Pair(
        "orthogonalisation",
        {"a": positive_definite(3, max_condition=1e8)},
        lambda a: np.eye(3),
        householder_loss,
        gram_schmidt_loss,
    ),
    Pair(
        "singular values",
        {"a": matrix(3, 2, real(-100, 100))},
        np.linalg.svdvals,
        scipy.linalg.svdvals,
        lambda a: np.sqrt(abs(np.linalg.eigvalsh(a.T @ a)))[::-1],
    ),
    Pair("Fourier transform", {"a": vector("n", complex_number(WIDE))}, np.fft.fft, np.fft.fft, fft_with_single_roots),
    Pair(
        "jax gradient of logsumexp",
        {"a": vector(3, real(-200, 200))},
        lambda x: derivative(special.logsumexp, x),
        jax_gradient(lambda jax, jnp: jax.nn.logsumexp),
        jax_gradient(lambda jax, jnp: lambda x: jnp.log(jnp.exp(x).sum())),
        SINGLE,
    ),
    Pair(
        "jax gradient of a remainder",
        {"a": real(1e-6, 1)},
        lambda x: derivative(lambda t: np.expm1(t) - t, x),
        jax_gradient(lambda jax, jnp: lambda x: x * x * jnp.polyval(1 / special.factorial(range(14, 1, -1)), x)),
        jax_gradient(lambda jax, jnp: lambda x: jnp.exp(x) - 1 - x),
        SINGLE,
    ),
]
