"""Verdicts, reports and messages of `check` on claims."""

import math
from fractions import Fraction
from math import sqrt

import numpy as np
import pytest
import scipy.linalg
import scipy.special
import scipy.stats
from hypothesis import strategies as st
from scipy.special import logsumexp

from identities import (
    Binomial,
    Normal,
    StatementError,
    assume,
    at_least,
    at_most,
    check,
    claim,
    close,
    complex_number,
    derivative,
    effort,
    equal,
    exact,
    example,
    floating,
    greater,
    integer,
    integral,
    less,
    matrix,
    mean_is,
    positive,
    positive_definite,
    probabilities,
    real,
    symmetric,
    vector,
)
from tests.practice import falsehoods, theorems
from tests.practice.measure import statements

X, V, N = real(), vector("n"), integer(1, 30)


def run(function, **domains):
    return check(claim(**domains)(function), seed=0)


@pytest.mark.parametrize("statement", statements(theorems), ids=lambda s: s.name)
def test_theorems_hold(statement):
    result = check(statement, seed=0, effort=0.3)
    assert result.verdict == "holds", result


def test_the_falsehoods_are_refuted_and_each_counterexample_can_be_pasted():
    results = {statement: check(statement, seed=0) for statement in statements(falsehoods)}
    refuted = {statement: result for statement, result in results.items() if result.verdict == "refuted"}
    # Its counterexamples are a thin set of very ill-conditioned matrices, which most seeds miss.
    assert {statement.name for statement in results.keys() - refuted.keys()} <= {"every_word_has_a_positive_trace"}
    for statement, result in refuted.items():
        for arguments in (result.counterexample, {name: eval(text) for name, text in result.example.items()}):
            again = check(example(**arguments)(statement), seed=1)
            assert (again.verdict, again.samples) == ("refuted", 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_counterexample_fits_a_whiteboard(seed):
    norm = np.linalg.norm
    result = check(claim(u=V, v=V)(lambda u, v: equal(norm(u + v), norm(u) + norm(v))), seed)
    assert sorted(result.counterexample.values()) == [[-1], [1]]
    assert "left   0\n    right  2\n" in str(result)
    assert "certified" in str(result)


def test_a_seed_repeats_and_no_seed_is_fresh():
    statement = claim(x=V, k=st.floats(1, 9))(lambda x, k: at_most(np.sum(x) ** 2, k * 8 * (x @ x)))
    assert check(statement, 5, 0.3) == check(statement, 5, 0.3)
    assert check(statement, effort=0.1).seed != check(statement, effort=0.1).seed


def entropy(p):
    result = np.zeros(len(p))
    for i, chance in enumerate(p):
        result[i] += -chance * np.log(chance) if chance > 0 else 0
    return result.sum()


def naive_variance(x):
    total = np.zeros(2)
    for value in x:
        total += np.array([value, value * value])
    return total[1] / len(x) - (total[0] / len(x)) ** 2


TINY = exact("1e-40")
NATURAL = [
    (lambda x, y: (np.linalg.det(np.array([[x, y], [y, x]])), x * x - y * y), {"x": X, "y": X}),
    (lambda x, y: (np.linalg.det([[x, y], [1, 2]]), 2 * x - y), {"x": X, "y": X}),
    (lambda x, y: (logsumexp([x, y]), np.logaddexp(x, y)), {"x": X, "y": X}),
    (lambda x, y: (np.mean([x, y]), 0.5 * x + y / 2.0), {"x": X, "y": X}),
    (lambda x, y: (np.exp([x, y]).prod(), np.exp(x + y)), {"x": X, "y": X}),
    (lambda x, y: (max(x, y) + min(x, y), sum([x, y])), {"x": X, "y": X}),
    (lambda x: (scipy.special.gamma(np.array([x, x + 1])) @ [-x, 1], 0), {"x": positive(50)}),
    (lambda p: (entropy(p), scipy.special.entr(p).sum()), {"p": probabilities("n")}),
    (lambda x: (math.prod(x), np.prod(sorted(x))), {"x": V}),
    (lambda x, k: (x[k - 1], np.roll(x, -k)[-1]), {"x": V, "k": integer(1, "n")}),
    (lambda x, n: (x[np.arange(n)[::-1]] @ np.ones(n), x.sum()), {"x": V}),
    (lambda n: (np.sum(np.arange(1, n + 1) ** 50), sum(k**50 for k in range(n + 1))), {"n": N}),
    (lambda n: (np.sqrt(n) ** 2 * (1 / n), 1), {"n": N}),
    (lambda n: (math.factorial(n) / n, math.factorial(int(n) - 1) + 0 * n), {"n": N}),
    (lambda n: (sum(math.comb(n, k) for k in range(n + 1)), 2**n), {"n": N}),
    (lambda n: (int(np.log2(2**n)) + n % 2, n + (n & 1)), {"n": N}),
    (lambda x: (np.linspace(0, 1, 4).sum() * x, 2 * x), {"x": X}),
    (lambda f, x: (f(x), np.exp(x) if f is np.exp else x * x), {"f": st.sampled_from([np.exp, np.square]), "x": X}),
    (lambda xs: (sum(xs) - sum(xs[1:]), xs[0]), {"xs": st.lists(st.floats(-1e300, 1e300), min_size=1)}),
    (lambda q: (q * 3 / 3, q), {"q": st.fractions()}),
    (lambda x: (np.sum(x**2), np.sum(x)), {"x": vector("n", st.sampled_from([0, 1]))}),
    (lambda z: (z * z.conjugate(), z.real**2 + z.imag**2), {"z": complex_number()}),
    (lambda a: (a.sum(axis=1), 1), {"a": probabilities("n", "m", axis=1)}),
    (lambda a: (a.T, a), {"a": symmetric("n")}),
    (lambda a, b: (np.einsum("ij,ji", a, b), np.trace(b @ a)), {"a": matrix("n", "m"), "b": matrix("m", "n")}),
    (lambda x: (derivative(lambda t: t**3, x), 3 * x**2), {"x": X}),
    (lambda n, p: (Binomial(n, p).cdf(n / 2) + Binomial(n, p).sf(n / 2), 1), {"n": N, "p": real(0, 1)}),
]


@pytest.mark.parametrize(("sides", "domains"), NATURAL)
def test_natural_numpy_stays_exact(sides, domains):
    """The identity holds, and a slip of 1e-40 in it is certified, which floats anywhere would prevent."""
    names = ", ".join(sides.__code__.co_varnames[: sides.__code__.co_argcount])
    scope = {"sides": sides, "equal": equal, "TINY": TINY, "__name__": __name__}
    true = run(eval(f"lambda {names}: equal(*sides({names}))", scope), **domains)
    false = run(eval(f"lambda {names}: equal(sides({names})[0] + TINY, sides({names})[1])", scope), **domains)
    assert (true.verdict, false.verdict) == ("holds", "refuted"), true
    assert false.measures["certified"]


def test_floats_are_known_to_twelve_digits():
    assert run(lambda x: equal(x * 0.1 * 10, x), x=X).verdict == "holds"
    assert run(lambda x: at_least(math.exp(float(x)), 1 + x), x=X).verdict == "holds"
    assert run(lambda n: at_most(sum(1 / 2**k for k in range(n)), 2 - 2**-n), n=integer(1, 99)).verdict == "holds"
    result = run(lambda x: equal(math.sin(float(x)), np.sin(x) + 1e-9), x=X)
    assert result.verdict == "refuted"
    assert "certified" not in str(result)
    assert "exactness was lost at test_claims.py:" in str(result)


def test_close_tests_a_users_own_floating_point_code():
    result = run(lambda x: close(naive_variance(np.asarray(x, dtype=float)), np.var(x), rtol=1e-6, atol=1e-6), x=V)
    assert result.verdict == "refuted"


@pytest.mark.parametrize(
    ("computed", "value", "verdict"),
    [
        (np.nan, "1", "refuted"),
        (np.inf, "1e308", "refuted"),
        (np.inf, "1e309", "holds"),
        (-np.inf, "1e309", "refuted"),
        (0.1, "0.1", "refuted"),
        (0.5, "0.5", "holds"),
    ],
)
def test_close_takes_its_float_as_it_is(computed, value, verdict):
    assert run(lambda: close(computed, exact(value), rtol=1e-20)).verdict == verdict


@pytest.mark.parametrize(
    ("function", "domains", "verdict", "says"),
    [
        (lambda n: at_least(n * n, n), {"n": integer(-500, 500)}, "holds", "proved by enumeration of 1,001 inputs"),
        (lambda x: equal(x / x, 1), {"x": X}, "refuted", "undefined (0/0"),
        (lambda x: np.sqrt(x) >= 0, {"x": X}, "refuted", "a premise is missing"),
        (lambda x: equal(x[2], x[2]), {"x": V}, "refuted", "IndexError"),
        (lambda x: at_most(x, [9, -9]), {"x": vector(2, real(0, 1))}, "refuted", "element [1]"),
        (lambda x: [equal(x, x), less(x, x)], {"x": X}, "refuted", "relation 2 of 2"),
        (lambda k: less(k, 1000), {"k": st.integers()}, "refuted", "at k = 100"),
        (lambda x: less(np.sin(x) ** 2, 1 - np.cos(x) ** 2), {"x": real(1, 2)}, "undecided", "could not be settled"),
        (lambda n: less(np.tanh(10**n), 1), {"n": integer(0, 4)}, "undecided", "1 of 5 inputs"),
        (lambda x: assume(np.exp(x) == 3) or True, {"x": X}, "undecided", "assume() rejected"),
        (lambda: equal(integral(np.log, 0, 1), -1), {}, "holds", "estimated"),
        (lambda: equal(integral(np.log, 0, 1), 1), {}, "refuted", "estimated"),
    ],
)
def test_verdicts(function, domains, verdict, says):
    result = run(function, **domains)
    assert result.verdict == verdict
    assert says in str(result)


@pytest.mark.parametrize(
    "narrow",
    [
        lambda x: Normal(7859, exact("0.03")).pdf(x),
        lambda x: 8 / np.cosh(16 * (x - 7859)) ** 2,
        lambda x: 4 if 685 < x < 685.25 else 0,
    ],
)
def test_a_peak_that_quadrature_steps_over_refutes_nothing(narrow):
    result = run(lambda: equal(integral(lambda x: Normal().pdf(x) + narrow(x), -np.inf, np.inf), 2))
    assert result.verdict != "refuted"


@pytest.mark.parametrize(
    "side",
    [
        lambda x: scipy.special.gamma(scipy.special.gamma(x)),
        lambda x: x**x**x,
        lambda x: np.exp(np.exp(x)),
        lambda x: scipy.special.jv(x, x) + scipy.special.betainc(x, x, 0.25) + scipy.special.gammainc(x, x),
        lambda x: sum(range(int(x))),
        lambda x: np.zeros(int(x)).sum(),
        lambda x: math.factorial(int(x)),
        lambda x: int(2**x),
        lambda x: integral(lambda t: np.sin(1 / t) / t**2, 0, x),
    ],
)
def test_an_extreme_input_is_unsettled_and_does_not_hang(side):

    assert run(lambda x: equal(side(x), side(x) + 0), x=real(1e300, 1e300)).verdict == "undecided"


def test_ctrl_c_passes_through_an_integral():
    calls = []

    def integrand(x):
        calls.append(x)
        if len(calls) == 20:
            raise KeyboardInterrupt
        return np.exp(x)

    with pytest.raises(KeyboardInterrupt):
        run(lambda: greater(integral(integrand, 0, 1), 0))


def test_examples_come_first_and_exactly():
    seen = []
    statement = claim(p=probabilities(2), a=positive_definite("n"))(lambda p, a: seen.append(p[0]) or True)
    check(effort(0.01)(example(p=["1/3", Fraction(2, 3)], a=[[2]])(statement)), seed=0)
    assert seen[0].fraction() == Fraction(1, 3)


def holds(x):
    return equal(x, x)


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        (lambda: real(1, 0), "lo=1, hi=0"),
        (lambda: real(1, 1, open=True), "empty"),
        (lambda: real(open="left"), "open='left'"),
        (lambda: real(0, "x"), "assume"),
        (lambda: positive(0), "hi=0"),
        (lambda: integer(3, 2), "lo=3, hi=2"),
        (lambda: integer(0, np.inf), "hi=inf"),
        (lambda: vector(0), "shape"),
        (lambda: matrix(1000, 1000), "10,000"),
        (lambda: probabilities("n", axis=2), "axis=2"),
        (lambda: effort(0), "effort=0"),
        (lambda: exact("one"), "'one'"),
        (lambda: example(x=1)(holds), "above @claim"),
        (lambda: claim(X), "by name"),
        (lambda: check(holds), "@claim"),
        (lambda: run(holds), "no domain for 'x'"),
        (lambda: run(holds, x=X, y=X), "'y'"),
        (lambda: run(holds, x=real), "not a domain"),
        (lambda: run(holds, x=integer(0, "m")), "'m'"),
        (lambda: run(holds, n=integer(1, 10**6), x=V), "limit"),
        (lambda: run(holds, x=st.nothing()), "Nothing can be drawn"),
        (lambda: check(example(x=-1)(claim(x=positive())(holds))), "outside the domain"),
        (lambda: check(example(x=[1, 2])(claim(x=X)(holds))), "shape"),
        (lambda: check(example()(claim(x=X)(holds))), "no value for 'x'"),
        (lambda: run(lambda x: None, x=X), "checks nothing"),
        (lambda: run(lambda x: [], x=X), "checks nothing"),
        (lambda: run(lambda x: x, x=X), "must return a relation"),
        (lambda: run(lambda x: mean_is([1.0], 1, within=1, max_std=1), x=X), "@simulation"),
        (lambda: run(lambda x: equal(x[:, None], x), x=vector(3)), "different shapes"),
        (lambda: run(lambda z: at_most(z, 1), z=complex_number()), "no order"),
        (lambda: run(lambda z: z < 1, z=complex_number(positive())), "no order"),
        (lambda: run(lambda x: close(x, x, rtol=-1), x=X), "rtol=-1"),
        (lambda: run(lambda x: holds(np.fft.fft2(x)), x=V), "not supported"),
        (lambda: run(lambda x: holds(np.interp(1, x, x)), x=V), "not supported"),
        (lambda: run(lambda x: holds(np.histogram(x)), x=V), "not supported"),
        (lambda: run(lambda x: holds(np.linalg.qr(x, "raw")), x=matrix(2, 2)), "not supported"),
        (lambda: run(lambda x: holds(np.linalg.eig(x)), x=matrix(2, 2)), "not supported"),
        (lambda: run(lambda x: holds(scipy.special.struve(1, x)), x=X), "not supported"),
        (lambda: run(lambda x: holds(math.exp(x)), x=X), r"math.exp.*float\(x\)"),
        (lambda: run(lambda x: holds(sqrt(x)), x=X), r"math.sqrt.*float\(x\)"),
        (lambda: run(lambda x: holds(scipy.stats.norm.cdf(x)), x=X), r"float\(x\)"),
        (lambda: run(lambda n: holds(scipy.stats.binom.pmf(1, n, 0.5)), n=N), r"float\(x\)"),
        (lambda: run(lambda x: holds(scipy.linalg.logm(x)), x=matrix(2, 2)), r"float\(x\)"),
        (lambda: run(lambda x: holds(np.sinus(x)), x=X), "AttributeError at test_claims.py"),
    ],
)
def test_a_mistake_gets_a_clear_message(mistake, says):
    with pytest.raises(StatementError, match=says):
        mistake()


def test_the_search_pays_for_large_arrays_in_outside_code():
    def calls_with_scratch(size):
        calls = []

        def double(x):
            calls.append(x)
            return x + x + np.zeros(size)[0]

        statement = claim(x=real(-1, 1))(lambda x: close(floating(double)(x), 2 * x, rtol=0, atol=1e-9))
        assert check(statement, seed=0).verdict == "holds"
        return len(calls)

    assert calls_with_scratch(10**6) < calls_with_scratch(1) / 10
