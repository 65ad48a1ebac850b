"""Joint laws and independence."""

import numpy as np
import pytest
from scipy import stats

from identities import independent, same_distribution
from tests.identities.checking.simulations.running import run
from tests.practice import kernels


def assert_verdict(function, bug):
    result = run(function)
    assert result.verdict == ("holds" if bug is None else "refuted"), result


@pytest.mark.parametrize(
    ("kernel", "bug"),
    [(kernels.gibbs, bug) for bug in [None, *kernels.GIBBS_BUGS]]
    + [(kernels.mala, bug) for bug in [None, *kernels.MALA_BUGS]],
)
def test_planted_bugs_in_kernels(kernel, bug):
    def keeps_its_target(rng, size):
        state = kernels.bivariate_normal(rng, size)
        for _ in range(3):
            state = kernel(rng, state, bug)
        return same_distribution(state, kernels.bivariate_normal(rng, size), within=0.02)

    assert_verdict(keeps_its_target, bug)


@pytest.mark.parametrize("bug", [None, *kernels.STUDENT_BUGS])
def test_planted_bugs_in_a_multivariate_sampler(bug):
    law = stats.multivariate_t(shape=kernels.COVARIANCE, df=2)
    assert_verdict(
        lambda r, n: same_distribution(kernels.multivariate_student(r, n, bug), law.rvs(n, r), within=0.02), bug
    )


def with_copy(rng, size, width, source, target, sign=1):
    x = rng.normal(size=(size, width))
    x[:, target] = sign * x[:, source]
    return x


def parity(rng, size):
    bits = rng.integers(2, size=(size, 2))
    return np.c_[bits, bits.sum(axis=1) % 2]


@pytest.mark.parametrize(
    ("first", "second", "says"),
    [
        (
            lambda r, n: with_copy(r, n, 30, 3, 20),
            lambda r, n: r.normal(size=(n, 30)),
            "the difference of element [3] and element [20]",
        ),
        (
            lambda r, n: with_copy(r, n, 4, 0, 3, -1).reshape(n, 2, 2),
            lambda r, n: r.normal(size=(n, 2, 2)),
            "the sum of element [0, 0] and element [1, 1]",
        ),
        (
            lambda r, n: with_copy(r, n, 2, 0, 1) * [1e-6, 1e6],
            lambda r, n: r.normal(size=(n, 2)) * [1e-6, 1e6],
            " × element [1]",
        ),
        (parity, lambda r, n: r.integers(2, size=(n, 3)), "the sum of all 3 elements"),
        (
            lambda r, n: r.normal(size=(n, 200)).cumsum(axis=1) / np.arange(1, 201) ** 0.5,
            lambda r, n: r.normal(size=(n, 200)),
            "element",
        ),
    ],
)
def test_a_refutation_names_the_projection(first, second, says):
    assert run(lambda r, n: same_distribution(first(r, n), second(r, n), within=0.1, joint=False)).verdict == "holds"
    result = run(lambda r, n: same_distribution(first(r, n), second(r, n), within=0.1))
    assert result.verdict == "refuted"
    assert says in str(result)


def moments(x):
    return x.mean(axis=1), x.var(axis=1)


def polar(angle):
    return np.cos(angle), np.sin(angle)


INDEPENDENT = {
    "mean and variance of a normal sample": lambda r, n: moments(r.normal(size=(n, 5))),
    "two bits of a parity": lambda r, n: parity(r, n)[:, 1:].T,
    "a direction and a length": lambda r, n: (
        (x := r.normal(size=(n, 3))) / (s := np.linalg.norm(x, axis=1))[:, None],
        s,
    ),
    "a constant": lambda r, n: (np.ones(n), r.random(n) < 0.5),
    "matrices": lambda r, n: (with_copy(r, n, 4, 0, 1).reshape(n, 2, 2), r.standard_cauchy((n, 2)).astype(np.float32)),
}
DEPENDENT = {
    "mean and variance of a skewed sample": lambda r, n: moments(r.exponential(size=(n, 5))),
    "a circle": lambda r, n: polar(2 * np.pi * r.random(n)),
    "a square": lambda r, n: (x := r.normal(size=n), x**2),
    "a shared scale": lambda r, n: (r.normal(size=(n, 2)) * r.lognormal(0, 2, (n, 1))).T,
    "far apart in scale": lambda r, n: (1e-30 * (x := r.normal(size=n)), 1e30 * (x + r.normal(size=n))),
    "two bits and their parity": lambda r, n: ((x := parity(r, n))[:, :2], x[:, 2]),
    "long integers": lambda r, n: (2**60 + (k := r.poisson(3, n)), k % 2 == 0),
    "sorted pairs": lambda r, n: (x := np.sort(r.random(n)), x + r.random(n)),
}


@pytest.mark.parametrize("name", [*INDEPENDENT, *DEPENDENT])
def test_independence(name):
    draw = (INDEPENDENT | DEPENDENT)[name]
    assert_verdict(lambda r, n: independent(*draw(r, n), within=0.03), name if name in DEPENDENT else None)


def test_a_dependence_is_told_in_words():
    text = str(run(lambda r, n: independent(x := r.random((n, 2)), x[:, 1], within=0.05)))
    assert "the difference of x[1] and y" in text
    assert "for the two drawn apart" in text
