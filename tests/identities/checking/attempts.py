"""Attempts to get a wrong verdict. Each name begins with the verdict that is right: see `test_attempts.py`."""

import cmath
import dataclasses
import functools
import math
import operator
from fractions import Fraction
from math import pi as imported_pi

import numpy as np
from scipy import special, stats

from identities import (
    Gamma,
    Normal,
    assume,
    at_least,
    at_most,
    claim,
    close,
    complex_number,
    derivative,
    equal,
    erratum,
    exact,
    example,
    greater,
    integer,
    integral,
    less,
    matrix,
    positive,
    probabilities,
    real,
    vector,
)  # fmt: skip

TENTH = 0.1

# What cannot be settled.


@claim(x=real(0, 4))
def never_green_strict_tangent_at_an_odd_place(x):
    return greater(np.exp(x - 2.5), x - 1.5 + np.sin(pi_times(1)))


def pi_times(k):
    return np.arccos(exact(-1)) * k


@claim(x=real(0, 10))
def never_green_equal_on_a_tenth_of_the_range(x):
    return less(np.exp(np.log(1 + x)), 1 + x + np.maximum(x - 1, 0))


@claim(x=real(0, 200))
def holds_while_the_gap_fades(x):
    return greater(1 - special.ndtr(x), 0)


@claim(x=real(-30, 30))
def holds_while_the_gap_fades_in_floats(x):
    return less(stats.norm.cdf(float(x)), 1), equal(1 - stats.norm.cdf(float(x)), special.ndtr(-x))


@example(x=5000)
@claim(x=real())
def undecided_pinned_beyond_reach(x):
    return less(np.tanh(x), 1)


@claim(x=real(0, 10))
def never_green_too_costly_in_a_region(x):
    return equal(sum(range(10**9 if 1 < x < 3 else 2)), 1)


@claim(x=real(0, 3))
def refuted_finite_against_infinite(x):
    return equal(stats.uniform.logpdf(float(x), 0, 2), -np.log(2))


@claim(x=real(0, 1000))
def holds_although_floats_overflow(x):
    return equal(np.exp(float(x)), np.exp(x)), less(np.exp(float(x)), np.exp(float(x) + 1))


@claim(x=real(1, 2))
def certified_after_an_unrelated_close_comparison(x):
    larger = max(np.sqrt(x) ** 2, x)
    return at_most(larger, 1.9)


@claim(x=real(1, 2))
def never_refuted_when_a_close_comparison_decides(x):
    return equal(1 if np.sqrt(x) ** 2 + np.exp(-exact(10**6)) > x else 0, 1)


@claim(n=integer(1, 5))
def unproved_premise_that_only_agrees(n):
    assume(n == 1 or np.tanh(3000 * n) < 1)
    return equal(n, 1)


@claim(n=integer(1, 5))
def unproved_truth_value_of_floats(n):
    return float(n) + 1e-30 == float(n)


@claim(n=integer(1, 3))
def unproved_sides_that_only_agree(n):
    return equal(special.expit(9000 * n), 1)


# Integrals and derivatives.


@claim(s=real(-0.5, 6))
def undecided_integral_that_diverges_in_a_region(s):
    return equal(integral(lambda t: t ** (s - 1), 0, 1) * s, 1)


@claim(scale=real(1, 4))
def refuted_integral_of_floats_far_from_its_value(scale):
    return equal(integral(lambda x: stats.expon.pdf(float(x), scale=float(scale)) * float(scale), 0, np.inf), 1)


@claim
def unproved_integrand_whose_kind_changes_on_a_piece():
    return equal(integral(lambda t: 1j if 0.6 < t < 0.7 else 1, 0, 1), 0.9 + 0.1j)


@claim(x=real(1, 2))
def holds_second_derivative_by_differences(x):
    return equal(derivative(lambda t: derivative(special.j0, t), x), special.j1(x) / x - special.j0(x))


@claim(m=real(100, 900))
def refuted_far_bump_of_little_mass(m):
    return equal(integral(lambda t: np.exp(-t) + Normal(m, 0.1).pdf(t) / 10**12, 0, np.inf), 1)


@claim
def refuted_bump_by_a_singular_end():
    return equal(integral(lambda t: 1 / np.sqrt(t) + Normal(1e-9, 1e-12).pdf(t), 0, 1), 2)


@claim(p=real(1.001, 1.1))
def holds_heavy_tail(p):
    return equal(integral(lambda t: t**-p, 1, np.inf), 1 / (p - 1))


@claim(a=real(1, 3))
def holds_integral_of_floats(a):
    return equal(integral(lambda x: math.exp(-float(a * x)), 0, np.inf), 1 / a)


@claim
def never_green_far_bump_in_floats():
    return equal(integral(lambda x: math.exp(-float(x)) + math.exp(-min((float(x) - 200) ** 2, 1e9)), 0, 1000), 1)


@claim(x=real(0.25, 0.75))
def never_green_jump_that_is_said_to_add_nothing(x):
    return equal(derivative(lambda t: integral(lambda s: t * np.heaviside(t - s, 0), 0, 1), x), x)


@claim(x=real(0.25, 0.75))
def never_refuted_second_derivative_over_a_kink(x):
    return equal(derivative(lambda u: derivative(lambda t: integral(lambda s: abs(s - t), 0, 1), u), x), 2)


@claim(x=real(0.25, 0.75))
def holds_first_derivative_over_a_kink(x):
    return equal(derivative(lambda t: integral(lambda s: abs(s - t), 0, 1), x), 2 * x - 1)


@claim
def never_refuted_jump_that_moves_through_zero():
    return equal(derivative(lambda t: integral(lambda s: 1 if s < t else 0, -1, 1), exact(0)), 1)


@claim(x=real(0.25, 0.75))
def never_refuted_moving_floor(x):
    return equal(derivative(lambda t: integral(lambda s: np.floor(s + t), 0, 1), x), 1)


@claim(x=real(-1, 1))
def never_refuted_slope_at_a_removable_gap(x):
    return equal(derivative(lambda t: 1 if t == 0 else np.expm1(t) / t, 0 * x), 1 / 2)


@claim
def never_green_integrand_that_raises():
    return equal(integral(lambda t: [1, 1][int(3 * t)], 0, 1), 1)


# What the user wrote is not dropped.


@claim(x=real())
def error_relation_dropped_in_a_branch(x):
    if x > 2:
        at_most(x, 2)
    return equal(x, x)


@claim(x=real())
def error_relation_dropped_after_an_assertion(x):
    assert x == x
    at_most(x, 2)


@claim(x=real())
def certified_return_value_of_a_generator(x):
    yield equal(x, x)
    return at_most(x, 2)


def bounds(x):
    yield at_most(x, 2)


@claim(x=real())
def error_generator_never_run(x):
    bounds(x)
    return equal(x, x)


@claim(x=real())
def error_comparison_dropped(x):
    np.allclose(x, x + 1)
    return equal(x, x)


@claim(x=real())
def error_two_comparisons_dropped(x):
    x < 1 and x < 2  # noqa: B018
    return equal(x, x)


@claim(x=vector("n"))
def error_assertion_of_a_list(x):
    assert [entry < 1 for entry in x]


@claim(x=vector("n"))
def error_all_of_a_generator(x):
    return np.all(entry < 1 for entry in x)


@claim(x=vector("n"))
def holds_assuming_a_generator_of_relations(x):
    assume(greater(entry, 0) for entry in x)
    return greater(np.prod(x), 0)


@example(x=-1)
@claim(x=real())
def error_pinned_outside_the_premise(x):
    assume(x > 0)
    return greater(x, 0)


@erratum("it is off by one")
@claim(x=vector(2))
def error_erratum_that_crashes(x):
    return equal(x[2], 1)


@claim(x=real(1, 2))
def error_close_with_no_floats_under_test(x):
    return close((1 - np.cos(x)) / 2, np.sin(x / 2) ** 2, rtol=1e-15)


def running_sums(x):
    sums = np.zeros(len(x))
    for i in range(len(x)):
        sums[i] = math.fsum(np.asarray(x[: i + 1], dtype=float)) * (1 + 1e-13)
    return sums


@claim(x=vector(2, real(1, 2)))
def refuted_floats_stored_in_an_exact_array(x):
    return close(running_sums(x), np.cumsum(x), rtol=1e-14)


@claim(x=real(1, 2))
def holds_any_of_several_relations(x):
    return any([at_most(x, 3), at_least(x, 3)])


# What a number means.


@claim(x=real(0, 0.1), n=integer(1, 40))
def holds_as_the_book_has_it(x, n):
    yield at_most(10 * x, 1)
    yield equal(sum(1 / (k * (k + 1)) for k in range(1, n + 1)), n / (n + 1))
    yield equal((0.1 + 0.2) * np.sin(np.pi / 6) * np.sqrt(2) ** 2, 3 / 10)


@claim(n=integer(1, 30))
def proved_whatever_a_dead_line_names(n):
    if n < 0:
        return close(float(n), n, rtol=0)
    return equal((np.arange(n + 1) ** 20)[-1], n**20), equal(np.ones(3).sum() / 10, 0.3)


@claim
def certified_literal_to_all_its_digits():
    return equal(3.14159265358979323846264338327950288, imported_pi)


@claim
def certified_written_constants():
    return at_least(math.e * cmath.pi * math.sqrt(2), np.exp(1) * np.pi * 2**0.5 * (1 + 1e-40))


@claim(x=positive())
def holds_where_python_would_fold_a_constant(x):
    return greater(x * (2 + 1e-20), 2 * x)


@claim(x=positive(1e-14))
def certified_tiny_beside_a_decimal(x):
    return equal(np.sqrt(0.04 + x) - 0.2, 2 * x)


@claim(x=real(1 / 3, 2 / 3))
def holds_between_thirds(x):
    return at_least(3 * x, 1), at_most(3 * x, 2)


@example(x=0.3)
@claim(x=real(0.3, 0.7))
def holds_pinned_at_an_end(x):
    return at_most(x, 0.7)


@claim(x=real(1, 2))
def refuted_by_a_global_without_a_certificate(x):
    return equal(TENTH * x, x / 9)


@claim(x=real(1, 2))
def refuted_beside_a_global(x):
    return equal(TENTH * x, x / 10), equal(np.sin(x), np.sin(x + 1e-25))


@claim(n=integer(1, 10**9))
def refuted_cancellation_in_written_numbers(n):
    return close(np.sqrt(int(n) + 1) - np.sqrt(int(n)), np.sqrt(n + 1) - np.sqrt(n), rtol=1e-12)


@claim(x=real(-5, 5))
def holds_written_number_in_floating_point_code(x):
    return close(stats.norm.cdf(float(x), scale=np.sqrt(2)), special.ndtr(x / np.sqrt(2)), rtol=1e-12)


@dataclasses.dataclass
class Line:
    slope: float

    @property
    def tenth(self):
        return 0.1 * self.slope

    def __call__(self, x):
        return self.slope * x / 3

    def __add__(self, other):
        return Line(np.array([self.slope, other.slope]).sum() + 1e-30)


@claim(x=real(1, 2))
def certified_through_methods(x):
    return equal((Line(x) + Line(x)).tenth, Line(x)(0.6))


@functools.cache
def harmonic(n):
    return 0 if n == 0 else harmonic(n - 1) + 1 / n


@claim(n=integer(1, 30))
def proved_through_a_cache(n):
    return equal(harmonic(n), sum(Fraction(1, k) for k in range(1, n + 1)))


@claim(n=integer(1, 30))
def proved_through_higher_order_functions(n):
    total = functools.reduce(operator.add, map(lambda k: 0.1 * k, range(n + 1)))  # noqa: C417
    total += 2**-60
    return equal(total, n * (n + 1) / 20 + exact(1) / 2**60)


@claim(n=integer(1, 70))
def proved_integers_that_would_wrap_round(n):
    twos = np.full(int(n), 2)
    return equal(np.prod([2] * int(n)), 2**n), equal(twos.cumprod()[-1], 2**n), equal(np.power(2, int(n)), 2**n)


@claim(p=probabilities("n"))
def holds_logarithm_of_zero(p):
    return equal(np.exp(np.log(p)), p), equal(special.logsumexp(np.log(p)), 0), equal(np.log(0 * p), -np.inf)


@claim(p=probabilities("n"))
def refuted_zero_times_infinity(p):
    return at_most(np.sum(p * np.log(p)), 0)


# Functions and protocols.


@claim(x=real())
def holds_negated_comparison(x):
    return equal(np.where(~(x > 0), -x, x), abs(x))


@claim(x=vector(3))
def error_keyword_that_we_lack(x):
    return equal(np.quantile(x, 0.25, method="lower"), np.quantile(x, 0.25))


@claim(z=matrix(2, 2, complex_number(real(1, 2))))
def error_largest_complex_number(z):
    return equal(z.argmax(axis=0), z.argmax(axis=0))


@claim(n=integer(1, 40))
def proved_protocols_of_an_integer(n):
    yield str(7**n) == str(7 ** int(n)) == f"{7**n}" == f"{7**n:d}"
    yield {int(n): True}[n] and n in {1, *range(41)} and (n / 2).is_integer() == (int(n) % 2 == 0)
    yield equal((2**n).bit_length(), n + 1), equal(pow(3, n, 7), 3**n % 7), equal(~n, -n - 1)
    yield equal((n / 6).denominator, 6 // math.gcd(n, 6)), isinstance(n, int), equal(round(n / 8, 1), round(n / 8, 1))


@claim(n=integer(2, 30))
def never_refuted_protocols_of_a_ball(n):
    square = np.sqrt(n) ** 2
    return square.is_integer(), len({square, n}) == 1


@claim(n=integer(20_000, 20_002))
def never_refuted_digits_of_a_long_power(n):
    return equal(len(str(10**n)), n + 1)


@claim(k=real(1, 5), x=real(0, 20))
def holds_density_at_infinity(k, x):
    return equal(Gamma(k).pdf(np.inf), 0), at_most(Gamma(k).cdf(x), Gamma(k).cdf(math.inf))


# Limits.


@claim(x=positive(10))
def holds_loop_that_ends_only_on_exact_values(x):
    step = x
    while x + step != x + step / 2 and step > x / 10**30:
        step /= 1024
    while (x + step) - x < step / 2:
        pass
    return greater(step, 0)


@claim(n=integer(10**5, 10**6))
def undecided_outer_product(n):
    return equal(np.outer(np.ones(n), np.ones(n))[0, 0], 1)


@claim(n=integer(10**5, 10**5 + 1))
def undecided_broadcast_of_floats(n):
    column = np.ones((n, 1), dtype=float)
    return equal((column + column.T)[0, 0], 2)


@claim(n=integer(10**8, 10**9))
def undecided_tiling(n):
    return equal(np.tile([0.5, 1], (n, 1))[0, 1], 1)


@claim(n=integer(10**9, 10**10))
def undecided_long_list(n):
    return equal(len([0] * n), n)


@claim(n=integer(10**9, 10**10))
def undecided_long_integer(n):
    return greater(3 ** int(n), 0)


@claim(n=integer(10**9, 10**10))
def undecided_repeat_and_pad(n):
    x = exact([1, 2])
    return equal((x.repeat(n) if n % 2 else np.pad(x, n))[0], 1)


@claim(z=complex_number(real(1e6, 1e12)))
def undecided_bessel_function_far_out(z):
    return equal(special.jv(z, z), special.jv(z, z) + special.zeta(z) * 0)


# Code as people write it.

WEIGHTS = np.array([0.1, 0.2, 0.7])


def reciprocal(k):
    return 1 / k


@claim(n=integer(1, 30))
def never_refuted_floats_that_cancel_in_a_sum(n):
    return equal(sum((-1) ** k * math.comb(int(n), k) * reciprocal(k + 1) for k in range(n + 1)), 1 / (n + 1))


@claim(n=integer(1, 50))
def unproved_logarithm_of_a_long_integer(n):
    return equal(int(np.log(3 ** int(n)) / np.log(3)), n)


@claim(x=real(0, 1))
def holds_exact_index_into_a_plain_array(x):
    return equal(WEIGHTS[np.arange(3)].sum() * x, x)


@claim(x=real(0, 1))
def holds_through_vectorize(x):
    return equal(np.vectorize(lambda t: 0.1 * t)(np.array([x, x])).sum(), x / 5)


@claim
def unproved_root_of_a_written_negative_number():
    return equal((-1) ** 0.5, np.exp(0.5j * np.pi))


@claim(x=real(0, 10))
def never_green_premise_that_cannot_be_settled(x):
    assume(integral(lambda t: t**-x, 1, np.inf) > 0)
    return greater(x, 1)


@claim(z=real())
def holds_where_scipy_would_take_for_ever(z):
    assume(z != np.floor(z))
    return equal(special.polygamma(1, z), special.zeta(2, z))


@claim(a=matrix(3, 3))
def holds_where_lapack_would_meet_infinity(a):
    square = a @ a
    return equal(square @ np.linalg.pinv(square) @ square, square)


@claim(z=real(1, 3))
def holds_integrand_that_cancels_at_its_end(z):
    binet = integral(lambda t: np.exp(-z * t) * (1 / t - 1 / (1 - np.exp(-t))), 0, np.inf)
    return equal(special.digamma(z), np.log(z) + binet)
