"""Everyday NumPy gives in a claim what it gives on floats, or an error that says what to write."""

from types import SimpleNamespace

import numpy as np
import pytest

from identities import StatementError, check, claim, close, equal, floating, integer, real, vector

IDIOMS = {
    "reductions of a scalar": lambda x, n, v: np.sum(x) + np.prod(x) + np.max(x) - np.var(x) + np.linalg.norm(-x),
    "options of a scalar's method": lambda x, n, v: x.sum(axis=None) * x.min(keepdims=True),
    "a scalar clipped": lambda x, n, v: (v @ v).clip(4, 5) + x.clip(max=1),
    "a scalar as an array": lambda x, n, v: x.reshape(1, 1) * x.repeat(n) + x.ravel(),
    "joined in a row": lambda x, n, v: np.r_[0, np.cumsum(v), x, 1:3],
    "joined as columns": lambda x, n, v: np.c_[v, v * x] @ np.r_[x, x],
    "an attribute that is named like np.c_": lambda x, n, v: SimpleNamespace(c_=[*v, *v]).c_[n],
    "a drawn seed": lambda x, n, v: x * np.random.default_rng(n).integers(1, 9),
    "a drawn seed by name": lambda x, n, v: x * np.random.default_rng(seed=[n, 1]).integers(1, 9),
}


@pytest.mark.parametrize("f", IDIOMS.values(), ids=IDIOMS)
def test_an_idiom_agrees_with_floats(f):
    @claim(x=real(0.5, 2), n=integer(1, 5), v=vector(3, real(1, 2)))
    def agrees(x, n, v):
        return close(floating(f)(x, n, v), f(x, n, v), rtol=1e-12)

    assert check(agrees, seed=0, effort=0.1).verdict == "holds"


def test_a_written_number_is_exact_among_joined_ones():
    assert check(claim(n=integer(1, 9))(lambda n: equal(np.r_[0.1, n] * 10, [1, 10 * n])), seed=0).measures["proved"]


@pytest.mark.parametrize(
    "f", [lambda v: np.finfo(v.dtype).eps > 0, lambda v: np.iinfo(v.dtype).max > 0], ids=["finfo", "iinfo"]
)
def test_asking_for_the_type_of_exact_values_refutes_nothing(f):
    with pytest.raises(StatementError, match="no type of float or integer"):
        check(claim(v=vector(3))(f), seed=0)
