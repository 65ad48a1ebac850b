"""`floating` and `accurate`, and how their failures read."""

import math
import unittest

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import special, stats
from scipy.spatial.transform import Rotation

from identities import (
    StatementError,
    accurate,
    assume,
    check,
    claim,
    close,
    complex_number,
    equal,
    example,
    floating,
    hermitian,
    integer,
    integral,
    less,
    matrix,
    orthogonal,
    positive,
    positive_definite,
    probabilities,
    real,
    vector,
)

WIDE = real(-1e6, 1e6)


def run(function, effort=0.3, **domains):
    return check(claim(**domains)(function), seed=0, effort=effort)


def test_the_code_gets_numpy_values_and_integers_stay_integers():
    seen = set()

    def spy(*args, **named):
        seen.add(tuple(str(getattr(x, "dtype", type(x).__name__)) for x in (*args, *named.values())))
        return 1.0

    def call(x, n, v, k, z):
        args = x, n, 2 * n + 1, n**2, n / 1, v, k, k.sum(), np.arange(n), np.eye(2), z, 0.1
        return accurate(floating(spy, np.float32)(*args, scale=x * 0), 1)

    domains = {
        "x": real(0, 9),
        "n": integer(1, 3),
        "v": vector(2),
        "k": vector(2, integer(0, 5)),
        "z": complex_number(),
    }
    statement = example(x=2, n=2.0, v=[1, 2], k=[1, 2], z=1)(claim(**domains)(call))
    assert check(statement, seed=0, effort=0.1).passed
    single = "float32"
    assert seen == {
        (single, *["int"] * 3, single, single, "int64", "int", "int64", single, "complex64", single, single)
    }


def test_a_lambda_in_the_claim_runs_untouched():
    assert (
        run(lambda x: close(floating(lambda x: (x + 0.1) + 0.2)(x), x + 0.3, rtol=0), x=real(0, 0)).verdict == "refuted"
    )


def test_outside_a_claim_it_only_rounds():
    assert floating(lambda x: x / 3, np.float32)(1.0) == np.float32(1) / 3


def rotations_are_orthogonal(v):
    r = floating(lambda v: Rotation.from_rotvec(v).as_matrix())(v)
    return equal(r.T @ r, np.eye(3))


def factors_multiply_back(a):
    q, r = floating(np.linalg.qr, np.float32)(a)
    return equal(q @ r, a), equal(q @ r - a, 0)


def asserted(x):
    assert accurate(floating(np.sin)(x), np.sin(x))


def on_an_equation(x):
    assume(x.sum() == 0)
    return accurate(floating(np.sum)(x), x.sum())


SOUND = {
    "other arithmetic": (rotations_are_orthogonal, {"v": vector(3, real(-3, 3))}),
    "a tuple in singles": (factors_multiply_back, {"a": matrix(3, 2, WIDE)}),
    "small entries": (
        lambda x: equal(floating(special.softmax)(x), special.softmax(x)),
        {"x": vector(3, real(-99, 99))},
    ),
    "ill conditioned": (asserted, {"x": real()}),
    "cancelling moves": (lambda x: accurate(floating(np.sum)(x), x.sum()), {"x": vector("n", WIDE)}),
    "an equation": (on_an_equation, {"x": vector(3, WIDE)}),
    "a jump": (lambda x: accurate(floating(np.floor, np.float32)(x), np.floor(x)), {"x": real()}),
    "overflow": (lambda x: accurate(floating(np.exp)(x), np.exp(x)), {"x": real()}),
    "minus infinity": (lambda x: accurate(floating(stats.expon.logpdf)(x), -x if x >= 0 else -np.inf), {"x": WIDE}),
    "complex": (lambda z: accurate(floating(np.fft.fft)(z), np.fft.fft(z)), {"z": vector("n", complex_number(WIDE))}),
    "a double from singles": (lambda x: accurate(floating(math.exp, np.float32)(x), np.exp(x)), {"x": real(-9, 9)}),
    "a round trip": (lambda x: accurate(floating(np.log1p)(floating(np.expm1)(x)), x), {"x": real(-1, 9)}),
    "scaled": (lambda x: accurate(2 * floating(np.sin)(x), 2 * np.sin(x)), {"x": WIDE}),
    "a cast": (lambda x: accurate(math.erf(float(x)), special.erf(x)), {"x": real()}),
    "a constant": (lambda: accurate(0.1, 1 / 10), {}),
    "a strategy": (lambda x: accurate(floating(sum)(x), sum(x)), {"x": st.lists(st.floats(-9, 9), min_size=1)}),
    "an integral": (
        lambda s: equal(integral(lambda x: floating(math.exp)(s * x), 0, 1), np.expm1(s) / s),
        {"s": real(1, 2)},
    ),
    "probabilities": (
        lambda p: accurate(floating(stats.entropy)(p), special.entr(p).sum()),
        {"p": probabilities("n")},
    ),
    "definite": (
        lambda a: accurate(floating(np.linalg.inv)(a), np.linalg.inv(a)),
        {"a": positive_definite(3, max_condition=1e10)},
    ),
    "Hermitian": (
        lambda a: accurate(floating(np.linalg.eigvalsh, np.float32)(a / 16), np.linalg.eigvalsh(a / 16)),
        {"a": hermitian(2)},
    ),
    "orthogonal": (lambda q: accurate(floating(np.linalg.inv)(q), q.T), {"q": orthogonal(3)}),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_holds(name):
    function, domains = SOUND[name]
    result = run(function, **domains)
    assert result.verdict == "holds", str(result)
    assert not result.measures["proved"]


@pytest.mark.parametrize(
    ("function", "domain", "says"),
    [
        (lambda x: equal(floating(lambda x: x * (1 + 1e-8))(x), x), real(), "the sides differ"),
        (lambda x: accurate(floating(lambda x: x * np.nan)(x), x), real(), "The computed value is NaN."),
        (lambda x: accurate(floating(lambda x: -1e308)(x), np.log(0 * x)), real(), "Only one side is infinite."),
        (lambda x: accurate(floating(lambda x: np.inf)(x), np.log(0 * x)), real(), "inf"),
        (lambda x: accurate(floating(np.log)(x), np.log(x)), real(-1, -1), "a premise is missing"),
        (lambda x: accurate(floating(np.sin)(x) * (1 + 1e-13), np.sin(x), lost_digits=1), real(1, 2), "1.0 more"),
        (lambda x: accurate(floating(lambda x: 0.0)(x), (1 - np.cos(x)) / x**2), real(1e-200, 1e-100), "lost all"),
        (lambda x: close(floating(lambda x: 0.0)(x), np.exp(x) - 1, rtol=0.1), real(1e-200, 1e-150), "The error"),
    ],
)
def test_unsound_code_is_refuted(function, domain, says):
    result = run(function, x=domain)
    assert (result.verdict, result.measures["certified"]) == ("refuted", False)
    assert says in str(result)


def test_the_report_sets_digits_lost_against_those_that_the_problem_loses():
    statement = claim(x=real(0, 1))(lambda x: accurate(floating(lambda x: np.log(1 + x))(x), np.log1p(x)))
    text = str(check(example(x=1e-10)(statement), seed=0))
    assert "The code lost 8.9 of the 16 digits of float64. The problem itself loses 0.3, and 5.3 more" in text


def test_an_overflow_does_not_hide_a_fault_at_ordinary_sizes():
    def naive(x):
        return np.mean(x * x) - np.mean(x) ** 2

    for seed in range(5):
        result = check(claim(x=vector(3))(lambda x: accurate(floating(naive)(x), np.var(x))), seed)
        assert all(x == 0 or 1e-30 <= abs(x) <= 1e30 for x in result.counterexample["x"])
        assert "Only extreme" not in str(result)


def test_a_failure_at_extremes_alone_says_so():
    result = run(
        lambda x, y: accurate(floating(lambda x, y: np.sqrt(x * x + y * y))(x, y), np.hypot(x, y)), x=real(), y=real()
    )
    assert "Only extreme inputs fail. None did whose numbers are all 0 or between 1e-30 and 1e30" in str(result)


def test_a_gross_fault_stays_gross():
    for seed in range(3):
        statement = claim(x=real(0, 1))(lambda x: close(floating(lambda x: np.exp(x) - 1)(x), np.expm1(x), rtol=1e-12))
        result = check(statement, seed)
        x = result.counterexample["x"]
        assert abs((math.exp(x) - 1) / math.expm1(x) - 1) > 1e-5
        assert "The worst error seen was" in str(result)


def sum_that_switches(x):
    return x.sum() if len(x) <= 40 or len(x) % 2 == 0 else x[:-1].sum()


def test_large_odd_sizes_are_tried_and_can_be_pinned():
    statement = claim(x=vector("n", WIDE))(lambda x: accurate(floating(sum_that_switches)(x), x.sum()))
    result = check(statement, seed=0)
    assert len(result.counterexample["x"]) == 41
    assert check(example(**result.counterexample)(statement), seed=1).samples == 1
    declared = claim(n=integer(1, 8), x=vector("n", WIDE))(statement.function)
    assert check(declared, seed=0, effort=0.2).passed
    with pytest.raises(StatementError, match="outside the domain of n"):
        check(example(x=[1] * 9)(claim(x=vector("n"))(lambda x: equal(x, x))))


def test_a_domain_that_the_type_cannot_hold_is_undecided():
    result = run(lambda x: accurate(floating(abs, np.float32)(x), x), x=real(1e50, 1e60))
    assert result.verdict == "undecided" and "overflow or underflow" in str(result)


@pytest.mark.parametrize(
    ("function", "says"),
    [
        (lambda x: accurate(np.exp(x), np.exp(x)), "no floating point is under test"),
        (lambda x: accurate(np.exp(x), floating(np.exp)(x)), "no floating point is under test"),
        (lambda x: accurate(floating(np.exp(x)), np.exp(x)), r"floating\(f\)\(x\)"),
        (lambda x: accurate(floating(np.exp), np.exp(x)), "relates numbers"),
        (lambda x: accurate(floating(np.exp, int)(x), x), "must be np.float64"),
        (lambda x: accurate(floating(lambda y: x * y)(x), x * x), "pass it as an argument"),
        (lambda x: accurate(floating(str)(x), x), "must return numbers"),
        (lambda x: accurate(floating(abs)(x), x, lost_digits=-1), "at least 0"),
        (lambda x: accurate(floating(lambda x: [x, x])(x), [x, x, x]), "different shapes"),
    ],
)
def test_a_mistake_says_what_to_write(function, says):
    with pytest.raises(StatementError, match=says):
        run(function, x=real(1, 2))


@pytest.mark.parametrize(
    ("function", "says", "omits"),
    [
        (lambda x: equal(math.sqrt(float(x)) ** 2 - float(x) + 1e-10, 0), "may be rounding", "premise"),
        (lambda x: math.sqrt(float(x)) ** 2 == float(x), "floating()", "premise"),
        (lambda x: equal(math.sqrt(float(x)), 7), "differ by", "rounding"),
        (lambda x: equal(np.log(-float(x)), 0), "left side is NaN", "premise"),
        (lambda x: bool(floating(np.log)(-x) < 0), "gave NaN", "premise"),
        (lambda x: close(float(x), 0 * x, rtol=0.1), "The error is", "atol"),
        (lambda x: close(math.sin(math.pi * round(float(x))), 0 * x, rtol=0.1), "give atol", "premise"),
        (lambda x: less(np.sin(x) ** 2 + np.cos(x) ** 2 - 1, -1), "0, to within", "+/-"),
    ],
)
def test_advice_is_given_only_where_it_helps(function, says, omits):
    text = str(run(function, x=real(1, 2)))
    assert says in text and omits not in text


def test_a_huge_counterexample_is_summarised_and_kept_whole():
    statement = claim(a=matrix(30, 30, positive()), n=integer(10**200, 10**201))(lambda a, n: less(a[0, 0], 0))
    result = check(example(a=np.random.default_rng(0).random((30, 30)).tolist(), n=10**200 + 1)(statement))
    assert len(str(result)) < 800 and "(30 × 30 entries)" in str(result) and "0" * 30 not in str(result)
    assert np.shape(eval(result.example["a"])) == (30, 30)


def helper(x):
    return [1, 2][int(x)]


def test_an_exception_shows_the_users_frames():
    lines = str(run(lambda x: equal(floating(helper)(x), 1), x=real(2, 3))).splitlines()
    assert [line.split(", in ")[1] for line in lines if ", in " in line] == ["<lambda>", "helper"]
    assert "        return [1, 2][int(x)]" in lines


@pytest.mark.parametrize(
    "assertion",
    [
        lambda a, b: np.testing.assert_allclose(a, b),
        lambda a, b: np.testing.assert_array_almost_equal(a, b),
        lambda a, b: np.testing.assert_equal(a, b),
        lambda a, b: bool(a == pytest.approx(b)),
    ],
)
@pytest.mark.parametrize(("shift", "right"), [(0, "holds"), (1, "refuted")])
def test_an_assertion_with_a_tolerance_works_or_says_what_to_write(assertion, shift, right):
    def asserting(x):
        assert assertion(np.asarray(x, dtype=float) + shift, x) in (None, True)

    try:
        assert run(asserting, x=vector(2, real(1, 2))).verdict == right
    except StatementError as error:
        assert "accurate(floating(f)(x), exact)" in str(error)


def test_a_claim_in_a_unittest_case_says_what_to_write():
    with pytest.raises((StatementError, RuntimeError)) as raised:  # Python 3.11 wraps it.

        class Case(unittest.TestCase):
            @claim(x=real())
            def reflexive(self, x):
                return equal(x, x)

    assert "plain class" in str(raised.value.__cause__ or raised.value)
