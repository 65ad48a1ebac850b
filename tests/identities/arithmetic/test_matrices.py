"""Matrix functions, factorisations and the domains for them: what defines each holds, and a slip in it is refuted."""

import hypothesis
import mpmath
import numpy as np
import pytest
import scipy.linalg
from hypothesis import given

from identities import (
    StatementError,
    at_least,
    at_most,
    check,
    claim,
    complex_number,
    derivative,
    equal,
    exact,
    example,
    hermitian,
    integer,
    integral,
    matrix,
    orthogonal,
    positive_definite,
    real,
    symmetric,
    vector,
)
from tests.identities.spaces import seeded

SIZE = integer(1, 4)
MODEST = real(-3, 3)


def star(a):
    return a.conj().T


def spectral(slip, a):
    values, vectors = np.linalg.eigh(a)
    return equal(a @ vectors, vectors * (values + slip)), equal(star(vectors) @ vectors, np.eye(len(a)))


def singular(slip, a):
    u, values, vh = np.linalg.svd(a)
    k = len(values)
    yield equal(u[:, :k] * (values + slip) @ vh[:k], a)
    yield equal(star(u) @ u, np.eye(len(u)))
    yield equal(vh @ star(vh), np.eye(len(vh)))


def triangular(slip, a):
    q, r = np.linalg.qr(a)
    return equal(q @ r, a + slip), equal(star(q) @ q, np.eye(len(r))), equal(np.tril(r, -1), 0)


def square_root(slip, a):
    root = scipy.linalg.sqrtm(a)
    return equal(root @ root, a * (1 + slip)), at_least(np.linalg.eigvalsh(root), 0)


def exponential(slip, a):
    return equal(np.linalg.det(scipy.linalg.expm(a)), np.exp(np.trace(a) + slip))


def cholesky_solve(slip, a):
    upper, b = scipy.linalg.cholesky(a), np.arange(len(a)) + 1
    x = scipy.linalg.solve_triangular(upper, scipy.linalg.solve_triangular(upper, b, trans="T"))
    return equal(a @ x, b + slip)


def pseudo_inverse(slip, a):
    tall = np.column_stack([a, 1j * a[:, 0]])
    return equal(tall @ np.linalg.pinv(tall) @ tall, tall + slip)


def parseval(slip, a):
    spectrum = np.fft.fft(a)
    return equal(np.sum(abs(spectrum) ** 2), (len(a) + slip) * np.sum(abs(a) ** 2)), equal(np.fft.ifft(spectrum), a)


def repeated(slip, a):
    return spectral(slip, np.kron(a, np.eye(2)))


def rotation(slip, a):
    return equal(a.T @ a, np.eye(len(a)) + slip), equal(abs(np.linalg.det(a)), 1)


def conditioned(slip, a):
    values = np.linalg.eigvalsh(a)
    return at_most(values[-1], (100 - 1e21 * slip) * values[0]), at_most([1e-6, values[-1]], [values[0], 1e6])


def slope_of_exponential(slip, a):
    return equal(derivative(lambda t: scipy.linalg.expm(t * a), 1), a @ scipy.linalg.expm(a) + slip)


def slope_of_root(slip, a):
    return equal(derivative(lambda t: scipy.linalg.sqrtm(t * t * a), 1), scipy.linalg.sqrtm(a) * (1 + slip))


def slope_of_vectors(slip, a):
    def rebuilt(t):
        values, vectors = np.linalg.eigh(a + t * np.ones(a.shape) + np.diag(10 * np.arange(len(a))))
        return vectors * values @ vectors.T

    return equal(derivative(rebuilt, 0), 1 + slip)


def slope_of_qr(slip, a):
    return equal(derivative(lambda t: np.matmul(*np.linalg.qr(a + t * np.eye(2) + 9 * np.eye(2))), 0), np.eye(2) + slip)


def jacobian(slip, a):
    return equal(derivative(lambda v: np.outer(a @ v, [1, 2]), np.ones(a.shape[1]))[:, 1], 2 * a + slip)


def integrated(slip, a):
    return equal(a @ integral(lambda t: scipy.linalg.expm(t * a), 0, 1), scipy.linalg.expm(a) - np.eye(2) + slip)


CASES = [
    (spectral, symmetric("n")),
    (spectral, hermitian("n")),
    (repeated, symmetric(2)),
    (singular, matrix("n", 2)),
    (singular, matrix(2, "n", complex_number(integer(-1, 1)))),
    (triangular, matrix("n", 3)),
    (triangular, matrix("n", 2, complex_number())),
    (square_root, positive_definite("n")),
    (exponential, matrix("n", "n", MODEST)),
    (exponential, matrix("n", "n", complex_number(MODEST))),
    (cholesky_solve, positive_definite("n")),
    (pseudo_inverse, matrix("n", 2, complex_number())),
    (parseval, vector("n", complex_number())),
    (rotation, orthogonal("n")),
    (conditioned, positive_definite("n", max_condition=100)),
    (slope_of_exponential, matrix(2, 2, MODEST)),
    (slope_of_root, positive_definite(2)),
    (slope_of_vectors, matrix(2, 2, real(0, 1)).map(lambda a: a + a.T)),
    (slope_of_qr, matrix(2, 2, MODEST)),
    (jacobian, matrix("n", 3)),
    (integrated, matrix(2, 2, MODEST)),
]


@pytest.mark.parametrize(("fact", "domain"), CASES, ids=lambda x: getattr(x, "__name__", None) or repr(x)[:40])
def test_the_fact_holds_and_a_slip_is_refuted(fact, domain):
    sizes = {"n": SIZE} if "n" in getattr(domain, "sizes", ()) else {}
    result = check(claim(**sizes, a=domain)(lambda a: fact(0, a)), seed=0, effort=0.2)
    assert result.verdict == "holds", str(result)
    result = check(claim(**sizes, a=domain)(lambda a: fact(1e-20, a)), seed=0, effort=0.2)
    assert result.verdict == "refuted", str(result)


def test_the_exponential_agrees_with_mpmath():
    a = [[1, -20, 3], [0.5, 2, 7], [-4, 0, -9]]
    with mpmath.workdps(60):
        expected = exact([[mpmath.nstr(x, 55) for x in row] for row in mpmath.expm(mpmath.matrix(a)).tolist()])
    assert check(claim(lambda: at_most(abs(scipy.linalg.expm(exact(a)) / expected - 1), 1e-50))).passed


def test_eigenvalues_that_are_merely_close_keep_their_own_vectors():
    def mixes_the_axes(size):
        return equal(abs(np.linalg.eigh(np.array([[1, size], [size, 1]]))[1]), np.sqrt(1 / 2))

    assert check(example(size=1e-200)(claim(size=real(1e-250, 1))(mixes_the_axes)), seed=0, effort=0.2).passed


def test_orthogonal_matrices_have_both_signs_and_can_be_pinned():
    for sign in (-1, 1):
        statement = claim(q=orthogonal(3), s=integer(sign, sign))(lambda q, s: equal(np.linalg.det(q), s))
        assert check(statement, seed=0).verdict == "refuted"
    turn = claim(q=orthogonal(2))(lambda q: bool(q[0, 0] != 0.6))
    assert check(example(q=[["0.6", "0.8"], ["-0.8", "0.6"]])(turn), seed=0).verdict == "refuted"
    with pytest.raises(StatementError, match="outside the domain"):
        check(example(q=[[1, 1], [0, 1]])(turn), seed=0)


def test_an_orthogonal_matrix_from_a_strategy_counts_as_rounded():
    statement = claim(q=orthogonal(2).map(np.transpose))(lambda q: equal(q.T @ q, np.eye(2)))
    assert check(statement, seed=0).verdict == "holds"


@seeded
@given(orthogonal("n"), hermitian("n"), positive_definite("n", max_condition=1e3))
def test_the_properties_hold_in_doubles(q, h, a):
    assert np.allclose(q.T @ q, np.eye(len(q)), rtol=0, atol=1e-14)
    assert np.array_equal(h, star(h)) and np.array_equal(a, a.T)
    least, *_, most = np.repeat(np.linalg.eigvalsh(a), 2)
    assert least >= 1e-6 and most <= min(1e6, 1e3 * least)


@pytest.mark.parametrize("limit", [1, 1.001, 1e12, np.inf])
def test_any_condition_number_can_be_asked_for(limit):
    bound = exact(repr(min(limit, 1e12)))

    def is_within(a):
        least, *_, most = np.repeat(np.linalg.eigvalsh(a), 2)
        return at_most([1e-6, most, most], [least, 1e6, bound * least])

    statement = claim(n=SIZE, a=positive_definite("n", max_condition=limit))(is_within)
    assert check(hypothesis.settings(max_examples=150)(statement), seed=0, effort=0.3).verdict == "holds"


def test_the_square_root_of_another_matrix_is_refused():
    with pytest.raises(StatementError, match="not positive definite"):
        check(claim(a=matrix(2, 2))(lambda a: equal(scipy.linalg.sqrtm(a).shape, (2, 2))), seed=0)
