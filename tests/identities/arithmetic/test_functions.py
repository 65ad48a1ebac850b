"""The exact layer against mpmath, closed forms and NumPy."""

import mpmath as mp
import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings, strategies as st
from scipy import special, stats

from identities import Beta, Binomial, Gamma, NegativeBinomial, Normal, Poisson, derivative, exact, integral, pi
from identities.arithmetic.calculus import bounding
from identities.arithmetic.evaluation import Evaluation, Options
from identities.arithmetic.numbers import Real
from identities.catalogue import approximations, linkage
from identities.domains.points import read_exactly


@pytest.fixture(autouse=True)
def _mpmath_precision():
    with mp.workprec(1200):
        yield


def contains(x, value, bits=300):
    """Whether the ball of x holds mpmath's value, and has that many good bits."""
    with Evaluation(Options()):
        truth = arb(mp.nstr(mp.mpf(value), 330, strip_zeros=False))
        truth += arb(0, abs(truth) * arb(2) ** -900)
        return x.ball.overlaps(truth) and (bits == 0 or x.ball.rad() <= (abs(truth) + 1e-99) * arb(2) ** -bits)


def lower_gamma(a, x):
    return mp.gammainc(a, 0, x, regularized=True)


REFERENCES = [
    (special.gamma, mp.gamma, [(4.5,), (-2.5,), (171.75,), (7,)]),
    (special.gammaln, lambda x: mp.log(abs(mp.gamma(x))), [(0.25,), (-0.5,), (2.0**70,)]),
    (special.digamma, mp.digamma, [(0.25,), (-3.5,)]),
    (special.beta, mp.beta, [(2.5, 0.125), (20, 80)]),
    (special.betaln, lambda a, b: mp.log(mp.beta(a, b)), [(9999991, 11)]),
    (special.binom, mp.binomial, [(10, 3), (0.5, 4), (7.5, 2.25), (3, 5), (20_000, 9000)]),
    (
        special.betainc,
        lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True),
        [(2, 3, 0.5), (2.5, 40, 0.75), (300, 700, 0.25)],
    ),
    (special.gammainc, lower_gamma, [(2.5, 1), (2.5, 30), (3000, 2950), (250.5, 260), (1273, 994.75)]),
    (
        special.gammaincc,
        lambda a, x: mp.gammainc(a, x, mp.inf, regularized=True),
        [(0.5, 0.25), (6, 1000), (3000, 3100), (300.5, 900), (2.5, 150)],
    ),
    (special.erf, mp.erf, [(0.5,)]),
    (special.erfc, mp.erfc, [(30,)]),
    (special.ndtr, mp.ncdf, [(-40,), (1.5,)]),
    (special.log_ndtr, lambda x: mp.log(mp.ncdf(x)), [(-400,), (9,)]),
    (special.k0, lambda x: mp.besselk(0, x), [(20,)]),
    (special.k1, lambda x: mp.besselk(1, x), [(0.125,)]),
    (special.kv, mp.besselk, [(2.5, 100)]),
    (special.iv, mp.besseli, [(1.5, 3), (1, -2)]),
    (special.jv, mp.besselj, [(0.5, 50), (3, -2)]),
    (special.yv, mp.bessely, [(0.25, 7)]),
    (special.zeta, mp.zeta, [(3,), (-2.5,), (2.5, 0.75)]),
    (special.expit, mp.sigmoid, [(-800,), (2,)]),
    (special.rel_entr, lambda x, y: x * mp.log(mp.mpf(x) / y), [(0.5, 3)]),
    (np.arctan2, mp.atan2, [(1, -2)]),
    (np.power, mp.power, [(2, 0.5), (0.75, 2.0**40)]),
]


@pytest.mark.parametrize(("function", "reference", "args"), [(f, r, a) for f, r, cases in REFERENCES for a in cases])
def test_values_and_slopes(function, reference, args):
    def along(i, f, number):
        return lambda t: f(*(t if j == i else number(x) for j, x in enumerate(args)))

    with Evaluation(Options(precision=384)):
        assert contains(function(*map(read_exactly, args)), reference(*args))
        for i, x in enumerate(args):
            if x != int(x) and max(args) < 100:
                slope = derivative(along(i, function, read_exactly), read_exactly(x))
                with mp.workprec(100):
                    expected = mp.diff(along(i, reference, mp.mpf), x)
                assert slope.ball.rel_accuracy_bits() > 150
                assert slope.nearest() == pytest.approx(float(expected), rel=1e-14)


UNARY = [
    (np.exp, mp.exp),
    (np.sin, mp.sin),
    (np.arctan, mp.atan),
    (abs, abs),
    (np.tanh, mp.tanh),
    (special.erf, mp.erf),
]
UNARY += [(np.sqrt, mp.sqrt), (np.log, mp.log), (lambda x: x**2, lambda x: x**2), (lambda x: x**-3, lambda x: x**-3)]
BINARY = [(f, f) for f in (lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b)]
BINARY += [(np.maximum, max), (np.hypot, mp.hypot)]
EXPRESSIONS = st.recursive(
    st.floats(-8, 8).filter(lambda x: x == 0 or abs(x) > 1e-9),
    lambda part: st.tuples(st.sampled_from(UNARY), part) | st.tuples(st.sampled_from(BINARY), part, part),
    max_leaves=8,
)


def evaluate(expression, side):
    if isinstance(expression, float):
        return (read_exactly, mp.mpf)[side](expression)
    return expression[0][side](*(evaluate(part, side) for part in expression[1:]))


def test_the_ball_always_contains_the_true_value():
    asserted = []

    @settings(max_examples=600, derandomize=True, deadline=None, database=None)
    @given(EXPRESSIONS, st.sampled_from([20, 53, 128]))
    def contains_it(expression, precision):
        with Evaluation(Options(precision=precision)):
            got = evaluate(expression, 0)
        is_bounded = type(got) is Real and abs(got.ball) < 1e100
        # A step of log 0 or 1/0 has no counterpart in mpmath, and a ball may hide that one was taken.
        if is_bounded and (truth := true_value(expression)) is not None:
            with Evaluation(Options()):
                assert contains(got, truth, bits=0) or got.ball.overlaps(arb(str(truth), 1e-300))
        asserted.append(is_bounded and truth is not None)

    contains_it()
    assert sum(asserted) >= 0.75 * len(asserted) >= 400


def true_value(expression):
    try:
        truth = evaluate(expression, 1)
    except (ZeroDivisionError, TypeError):
        return None
    return truth if isinstance(truth, mp.mpf) and mp.isfinite(truth) else None


A = np.array([[4.0, 1, -2], [1, 3, 0.5], [-2, 0.5, 5]])
TALL = np.array([[1.0, 0], [1, 1], [1, 2.5]])
V = np.array([3.0, -1, 0.5])
Z = A + 1j * np.triu(A, 1) - 1j * np.tril(A, -1)
ROUTINES = """
np.sum(A, axis=0); A.prod(); A.mean(1); np.var(A, ddof=1); A.std(axis=0); np.average(A, 1, V); np.cumsum(A); A.min(0)
np.max(A); np.stack([V, V], 1); np.concatenate([V, [1, 2]]); A.reshape(-1); np.outer(V, V); np.diag(V); np.trace(A)
np.sort(A, axis=0); np.roll(V, 1); np.where(V > 0, V, 0); np.diff(A, 2); np.einsum('ij,j->i', A, V)
np.einsum('ii', A); np.cov(A); np.cov(V, V**2); np.cov(A, rowvar=False, bias=True); np.cov(V, aweights=abs(V))
np.corrcoef(A); np.median(A); np.kron(A, TALL); np.cross(V, A[0]); np.tril(A); np.polyval(V, A); np.convolve(V, V)
np.clip(V, 0, 1); np.dot(V, V); np.tensordot(A, A); np.inner(V, V); np.vdot(Z, Z); np.cumprod(V)
np.maximum.accumulate(V); np.subtract.outer(V, V); np.argsort(V); A.argmax(); np.ptp(V); np.trapezoid(V)
np.percentile(V, 30); np.vander(V); np.flip(V); np.tile(V, 2); np.linspace(V[1], V[0], 5); np.unique(A); np.sign(V)
np.round(V / 3, 2); np.count_nonzero(A > 0); np.full_like(V, 2); np.block([[A, TALL], [TALL.T, TALL.T @ TALL]])
np.angle(Z); Z.real; abs(Z); Z.conj().T @ Z; np.var(Z); np.ones_like(A); la.norm(V); la.norm(V, 1); la.norm(V, 3)
la.norm(V, np.inf); la.norm(A); la.norm(TALL, 2); la.norm(TALL, 'nuc'); la.norm(TALL, 1); la.norm(TALL, np.inf)
la.norm(A, axis=1, keepdims=True); la.det(A); la.det(Z); la.slogdet(-A); la.inv(A); la.inv(Z); la.solve(A, V)
la.cholesky(A); la.cholesky(Z); la.matrix_power(A, -3); la.lstsq(TALL, V)[0]; la.lstsq(TALL, V)[1]
la.lstsq(np.outer(V, V), V)[0]; la.pinv(TALL.T); la.eigvalsh(A); la.eigvalsh(Z); la.eigh(A)[0]; la.svd(TALL)[1]
la.cond(A); la.matrix_rank(np.outer(V, V)); la.det(np.stack([A, A])); la.multi_dot([A, A, V]); la.eigvalsh(np.sin(A))
A @ A @ A @ A; np.all(V); np.any(A > 4); np.pad(V, 1); np.append(V, 2); np.delete(A, 0, 1); np.nansum(V)
np.gradient(V); np.sinc(V)
"""


@pytest.mark.parametrize("text", [text.strip() for text in ROUTINES.strip().replace("\n", ";").split(";")])
def test_routines_agree_with_numpy(text):
    arrays = {"A": A, "TALL": TALL, "V": V, "Z": Z}
    expected = eval(text, {"np": np, "la": np.linalg, **arrays})
    with Evaluation(Options(precision=384)) as evaluation:
        got = eval(text, {"np": np, "la": np.linalg, **{name: exact(x.tolist()) for name, x in arrays.items()}})
        assert not (evaluation.findings.float_code_at or evaluation.findings.float_entered_at)
        assert np.shape(got) == np.shape(expected)
        np.testing.assert_allclose(np.asarray(got, dtype=complex), expected, rtol=1e-11, atol=1e-13)


def test_rational_eigenvalues_are_exact_even_when_repeated():
    assert [x.fraction() for x in np.linalg.eigvalsh(exact(np.ones((4, 4), dtype=int)) / 8)] == [0, 0, 0, 0.5]


@pytest.mark.parametrize(
    "f",
    [
        np.linalg.det,
        lambda a: np.linalg.solve(a, V)[1],
        lambda a: np.linalg.eigvalsh(a)[0],
        lambda a: np.linalg.cholesky(a)[2, 1],
    ],
)
def test_slopes_through_linear_algebra(f):
    steps = 1e-6 * np.eye(9).reshape(9, 3, 3)
    expected = [(f(A + step) - f(A - step)) / 2e-6 for step in steps]
    np.testing.assert_allclose(np.asarray(derivative(f, exact(A.tolist())), dtype=float).ravel(), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("f", "a", "b", "value", "is_estimated"),
    [
        (np.sqrt, 1, 4, lambda: mp.mpf(14) / 3, False),
        (lambda x: abs(3 * x - 1), 0, 1, lambda: mp.mpf(5) / 6, False),
        (np.cos, 1, 0, lambda: -mp.sin(1), False),
        (lambda x: integral(lambda y: x * y, 0, x), 0, 2, lambda: 2, False),
        (lambda x: 1 if 3 * x < 1 else 0, 0, 1, lambda: mp.mpf(1) / 3, False),
        (np.log, 0, 1, lambda: -1, True),
        (lambda x: 1 / np.sqrt(1 - x**2), -1, 1, lambda: mp.pi, True),
        (lambda x: x**3 / np.expm1(x), 0, np.inf, lambda: mp.pi**4 / 15, True),
        (lambda x: np.exp(1j * x - x**2).real, -np.inf, np.inf, lambda: mp.sqrt(mp.pi) * mp.exp(-0.25), True),
        (lambda x: np.exp(-((1000 * (x - 1000)) ** 2)), 0, np.inf, lambda: mp.sqrt(mp.pi) / 1000, True),
    ],
)
@pytest.mark.parametrize("careful", [False, True])
def test_integrals(f, a, b, value, is_estimated, careful):
    with Evaluation(Options(precision=384, declares_floats=True)) as evaluation, bounding.careful(careful):
        assert contains(integral(f, a, b), value(), bits=95)
        assert evaluation.findings.estimated == is_estimated


def test_an_integral_can_be_differentiated():
    slope = derivative(lambda x: integral(lambda t: np.exp(x * t), 0, x), 1)
    assert contains(slope, mp.e + 1, bits=95)


@pytest.mark.parametrize(
    ("compute", "digits"),
    [
        (lambda: Beta(20, 80).cdf(exact("0.35")) - Beta(20, 80).cdf(exact("0.1")), "0.9978241249939030137918694"),
        (lambda: Beta(20, 80).cdf(exact("0.2")), "0.5199785869736621715450874"),
        (lambda: 1 - special.k1(exact(1)), "0.3980927698027654252624600"),
        (lambda: (np.sqrt(exact(10)) + 3) / (6 * np.sqrt(2 * pi)), "0.4097321837023963429905688"),
        (lambda: Binomial(100, exact("1/2")).cdf(55), "0.8643734879630826346480881"),
        (lambda: Normal().cdf(read_exactly(1.1)), "0.8643339390536173441761032"),
        (lambda: Binomial(100, exact("0.74")).pmf(74), "0.09063344220618140330434222"),
        (lambda: approximations.distance_to_poisson(100, exact("0.01")), "0.002775294717426676592496203"),
        (lambda: (15 + np.sqrt(exact(53809))) / 394, "0.6268214978709824142134659"),
        (lambda: derivative(linkage.step, (15 + np.sqrt(exact(53809))) / 394), "0.1327787337455988119141063"),
    ],
)
def test_reference_values(compute, digits):
    assert abs(compute() - exact(digits)) < exact("1e-25")


@pytest.mark.parametrize(
    ("ours", "parameters", "theirs"),
    [
        (Binomial, (10, 0.25), stats.binom(10, 0.25)),
        (Binomial, (3, 1), stats.binom(3, 1)),
        (Binomial, (0, 0), stats.binom(0, 0)),
        (NegativeBinomial, (2.5, 0.25), stats.nbinom(2.5, 0.25)),
        (NegativeBinomial, (2, 1), stats.nbinom(2, 1)),
        (Poisson, (3.5,), stats.poisson(3.5)),
        (Poisson, (0,), stats.poisson(0)),
        (Normal, (1, 2), stats.norm(1, 2)),
        (Beta, (1, 2.5), stats.beta(1, 2.5)),
        (Gamma, (2.5, 2), stats.gamma(2.5, scale=2)),
    ],
)
@pytest.mark.parametrize("number", [exact, np.float64])
def test_distributions_agree_with_scipy(ours, parameters, theirs, number):
    law, x = ours(*map(number, parameters)), [-1, 0, 0.25, 1, 2.5, 3, 10, 11]
    for method in ("cdf", "sf", "pmf" if hasattr(law, "pmf") else "pdf"):
        got = np.asarray(getattr(law, method)(number(x)), dtype=float)
        np.testing.assert_allclose(got, getattr(theirs, method)(x), rtol=1e-12)
    assert law.cdf(np.inf) == 1
    assert (float(law.mean), float(law.variance)) == pytest.approx((theirs.mean(), theirs.var()))
