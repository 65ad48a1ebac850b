"""Domains as Hypothesis strategies, under `@given`."""

import pickle
from dataclasses import dataclass

import hypothesis
import numpy as np
import pytest
from hypothesis import given, strategies as st

from identities import (
    complex_number,
    integer,
    matrix,
    positive,
    positive_definite,
    probabilities,
    real,
    symmetric,
    vector,
)
from tests.identities.spaces import seeded


def simplest(strategy, condition):
    return hypothesis.find(strategy, condition, settings=hypothesis.settings(seeded, max_examples=1000))


@seeded
@given(u=vector("n"), v=vector("n", integer(0, "n")), a=matrix("n", 2, st.booleans()), k=integer(0, "n"))
def test_a_named_size_is_shared(u, v, a, k):
    assert (u.dtype, v.dtype, a.dtype) == (float, int, bool)
    assert 1 <= len(u) == len(v) == len(a) <= 8
    assert 0 <= k <= len(u) >= v.max()


@seeded
@given(real(0, 0.1, open="lo"), positive(), integer(-3, 10**30), complex_number(real(1, 2)))
def test_scalars_are_pythons_own_and_in_range(x, y, n, z):
    assert [type(value) for value in (x, y, n, z)] == [float, float, int, complex]
    assert 0 < x < 0.1 and 0 < y < np.inf and -3 <= n <= 10**30 and 1 <= z.imag <= 2


@seeded
@given(probabilities("n"), probabilities("n", 3, axis=0, positive=True), vector(2, probabilities(2, 2)))
def test_probabilities_sum_to_one_in_doubles(p, columns, stack):
    assert p.min() >= 0 and p.sum() == p[::-1].sum() == 1
    assert columns.min() > 0 and np.all(columns.sum(axis=0) == 1)
    assert np.all(stack.sum(axis=(1, 2)) == 1)


@seeded
@given(symmetric("n"), positive_definite("n"))
def test_matrices_have_their_property_in_doubles(a, b):
    assert np.array_equal(a, a.T) and np.array_equal(b, b.T)
    assert np.linalg.eigvalsh(b).min() > 0
    assert np.isfinite(np.linalg.cholesky(b)).all()


@hypothesis.settings(seeded, max_examples=10)
@given(matrix(100, 100, real(0, 1)), vector(5000, st.sampled_from([1, 2])))
def test_a_large_array_can_be_drawn(a, v):
    assert a.shape == (100, 100) and 0 <= a.min() <= a.max() <= 1
    assert v.shape == (5000,) and set(v) <= {1, 2}


@dataclass
class Law:
    mean: float
    scale: float


@seeded
@given(st.builds(Law, real(), positive()), st.lists(real(0, 1) | integer(5, 6)), real(1, 2).map(np.log).filter(bool))
def test_domains_compose(law, items, logarithm):
    assert law.scale > 0 and all(0 <= x <= 1 or x in (5, 6) for x in items) and 0 < logarithm < 1


def test_most_reals_are_ordinary():
    sizes = []
    seeded(given(real())(lambda x: sizes.append(abs(x))))()
    assert np.mean(np.array(sizes) < 1e3) > 0.6
    assert max(sizes) > 1e20


def test_hypothesis_shrinks_their_values():
    assert simplest(real(), lambda x: x > 2.5) == 3
    assert simplest(vector("n"), lambda v: v.max() >= 10).tolist() == [10]
    assert sorted(simplest(vector(3, real(-5, 5)), lambda v: v.sum() > 0)) == [0, 0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "real()",
        "real(0, 1, open='lo')",
        "positive(2)",
        "vector('n')",
        "matrix(2, 'n', integer(0, 'n'))",
        "vector(2, probabilities(3, 2, axis=0))",
        "vector(3, complex_number())",
        "positive_definite('n')",
    ],
)
def test_a_domain_reads_as_it_was_written_and_pickles_after_use(text):
    domain = eval(text)
    simplest(domain, lambda value: True)
    copy = pickle.loads(pickle.dumps(domain))
    assert (repr(copy), copy) == (text, domain)
    assert np.array_equal(simplest(copy, lambda value: True), simplest(domain, lambda value: True))
