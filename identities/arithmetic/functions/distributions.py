"""Distributions. Inside a claim, or given an exact value, they are exact; elsewhere the same formulas run in floats."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast, overload

import numpy as np
from flint import ctx
from scipy import special

from identities.annotations import Array, Numbers, RealNumber, Scalar
from identities.arithmetic.arrays import as_exact, each, entries, has_exact
from identities.arithmetic.calculus.bounding import carefully_if_idle
from identities.arithmetic.calculus.integrals import integral
from identities.arithmetic.calculus.sums import series
from identities.arithmetic.constants import pi
from identities.arithmetic.conversion import Floats, as_number
from identities.arithmetic.evaluation import Evaluation, Mode, current
from identities.arithmetic.functions import float_laws
from identities.arithmetic.functions.builders import arange
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.numbers import INFINITY, Number, Real, Undefined, as_index
from identities.errors import Opaque, OutOfRange

_FLOAT_WORK = 5
"""The price of one value in floats."""


class ParameterError(ValueError):
    """A distribution does not exist for these parameters. In a claim that means a missing premise."""


class _Rule(NamedTuple):
    """What a parameter must be."""

    words: str
    holds: Callable[[Array], Array]


_COUNT = _Rule("a count", lambda x: (x >= 0) & (x == np.floor(x)))
_PROBABILITY = _Rule("in [0, 1]", lambda x: (x >= 0) & (x <= 1))
_POSITIVE_PROBABILITY = _Rule("in (0, 1]", lambda x: (x > 0) & (x <= 1))
_POSITIVE = _Rule("positive", lambda x: x > 0)
_NOT_NEGATIVE = _Rule("at least 0", lambda x: x >= 0)
_FINITE = _Rule("real", np.isfinite)


def _is_exact(*values: object) -> bool:
    return current().options.mode is Mode.JUDGE or has_exact(values)


def _is_size(x: Scalar) -> bool:
    return bool(x >= 0 and np.isfinite(x))


def _infinity_like(x: Scalar) -> Scalar:
    return cast(Scalar, INFINITY) if has_exact(x) else np.inf


def _rounded(expectation: Any) -> Any:
    try:
        return np.asarray(entries(expectation), dtype=complex if is_complex(expectation) else float)[()]
    except Opaque:
        raise OutOfRange(
            "expect(f) cannot be settled. It may be infinite. If f jumps at a float c, write Fraction(c) there."
        ) from None


class Distribution:
    """A subclass gives formulas for one point and one value of each parameter; this class deals with arrays."""

    mean: Scalar
    variance: Scalar

    def __init__(self, **parameters: tuple[Numbers, _Rule]) -> None:
        given = [value for value, _ in parameters.values()]
        self._names = list(parameters)
        is_exact = _is_exact(*given)
        self._values: list[Any] = [as_exact(x) if is_exact else np.asarray(x, dtype=float)[()] for x in given]
        for (name, (written, rule)), value in zip(parameters.items(), self._values, strict=True):
            if not np.all(rule.holds(value)):
                raise ParameterError(
                    f"{type(self).__name__}({name}={written!r}) does not exist: {name} must be {rule.words}."
                )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map('{}={}'.format, self._names, self._values))})"

    def expect(self, f: Callable[[Any], Numbers]) -> Any:
        """E f(X), as an exact sum or an `integral` or a `series`. `f` is given exact values, one at a time.

        Outside a claim the result is rounded to floats.
        """
        if current().options.mode is Mode.IDLE and not has_exact(self._values):
            with carefully_if_idle():
                return _rounded(self._expect_for_all(f, [as_exact(x, Floats.BINARY) for x in self._values]))
        return self._expect_for_all(f, [as_exact(x) for x in self._values])

    def _expect_for_all(self, f: Callable[[Any], Numbers], parameters: list[Any]) -> Any:
        if not any(np.ndim(parameter) for parameter in parameters):
            return type(self)(*parameters)._expect(f)
        laws = np.broadcast(*map(entries, parameters))
        results = np.stack([type(self)(*each_law)._expect(f) for each_law in laws])
        return results.reshape(laws.shape + results.shape[1:])

    def _expect(self, f: Callable[[Any], Numbers]) -> Any:
        """For one exact value of each parameter."""
        raise NotImplementedError

    def _apply(
        self, formula: Callable[..., Scalar], x: Numbers, in_floats: Callable[..., Array] | None = None
    ) -> object:
        """formula(x, *parameters), element by element. `in_floats` does the same for whole arrays of floats."""

        def exactly(point: Number, *parameters: Number) -> Number:
            return point if type(point) is Undefined else as_number(formula(point, *parameters))

        if isinstance(x, Real) and not any(isinstance(value, np.ndarray) for value in self._values):
            return exactly(x, *map(as_number, self._values))
        if _is_exact(x, *self._values):
            return each(exactly, x, *self._values)
        points = np.asarray(x, dtype=float)
        current().meter.count(_FLOAT_WORK * points.size)
        with np.errstate(all="ignore"):
            return (in_floats or np.vectorize(formula, otypes=[float]))(points, *self._values)[()]

    def _is_inside(self, x: Scalar, *parameters: Scalar) -> bool:
        """Whether the law has mass on both sides of x, or may have. In floats it takes arrays, as `_tail` does."""
        raise NotImplementedError

    def _tail(self, is_upper: bool, x: Scalar, *parameters: Scalar) -> Scalar:
        """For an x that is inside."""
        raise NotImplementedError

    def _is_below(self, x: Scalar) -> bool:
        """Whether an x that is not inside has the whole law above it."""
        return x <= 0

    def _whole_tail(self, is_upper: bool, x: Numbers) -> object:
        def exactly(x: Scalar, *parameters: Scalar) -> Scalar:
            if self._is_inside(x, *parameters):
                return self._tail(is_upper, x, *parameters)
            return int(is_upper == bool(self._is_below(x)))

        def in_floats(x: Any, *parameters: Any) -> Array:
            outside = np.where(np.isnan(x), np.nan, is_upper == self._is_below(x))
            return np.where(self._is_inside(x, *parameters), self._tail(is_upper, x, *parameters), outside)

        return self._apply(exactly, x, in_floats)

    @overload
    def cdf(self, x: RealNumber) -> Scalar: ...  # type: ignore[overload-overlap]
    @overload
    def cdf(self, x: Numbers) -> Array: ...
    def cdf(self, x: Numbers) -> object:
        """P(X ≤ x)"""
        return self._whole_tail(False, x)

    @overload
    def sf(self, x: RealNumber) -> Scalar: ...  # type: ignore[overload-overlap]
    @overload
    def sf(self, x: Numbers) -> Array: ...
    def sf(self, x: Numbers) -> object:
        """P(X > x)"""
        return self._whole_tail(True, x)


class Discrete(Distribution):
    """A law on the natural numbers."""

    def _is_inside(self, x: Scalar, *parameters: Scalar) -> bool:
        return (x >= 0) & np.isfinite(x)

    def _is_below(self, x: Scalar) -> bool:
        return x < 0

    def _mass(self, k: Scalar, *parameters: Scalar) -> Scalar:
        """For a k that has some. In floats it takes arrays, as `_has_mass` does."""
        raise NotImplementedError

    def _has_mass(self, k: Scalar, *parameters: Scalar) -> bool:
        return (k >= 0) & (k < _infinity_like(k)) & (k == np.floor(k))

    @overload
    def pmf(self, k: RealNumber) -> Scalar: ...  # type: ignore[overload-overlap]
    @overload
    def pmf(self, k: Numbers) -> Array: ...
    def pmf(self, k: Numbers) -> object:
        """P(X = k)"""

        def exactly(k: Scalar, *parameters: Scalar) -> Scalar:
            return self._mass(k, *parameters) if self._has_mass(k, *parameters) else 0

        def in_floats(k: Any, *parameters: Any) -> Array:
            return np.where(self._has_mass(k, *parameters), self._mass(k, *parameters), 0.0)

        if np.ndim(k) == 1 and all(type(value) is Real for value in self._values):  # type: ignore[arg-type]
            return self._masses_in_turn(entries(k), exactly)
        return self._apply(exactly, k, in_floats)

    def _expect(self, f: Callable[[Any], Numbers]) -> Any:
        if isinstance(self.variance, Real) and self.variance.sign() == 0:  # f need be defined only at the one value.
            return as_exact(f(as_number(as_index(self.mean))))
        return self._sum(lambda k: as_exact(f(k)))

    def _sum(self, f: Callable[[Any], Any]) -> Any:
        """Of f(k)·P(X = k)."""
        return series(lambda k: self.pmf(k) * f(k))

    def _masses_in_turn(self, counts: Array, mass: Callable[..., Scalar]) -> Array:
        """Where a count is one more than the last, its mass takes one multiplication."""
        masses: list[Number] = []
        following, growth = None, self._growth(*self._values)
        for k in counts:
            whole = int(k.ratio.p) if type(k) is Real and k.is_whole else None
            if whole is not None and whole == following and growth is not None:
                masses.append(masses[-1] * as_number(growth(whole - 1)))
            else:
                masses.append(k if type(k) is Undefined else as_number(mass(k, *self._values)))
            is_positive = type(masses[-1]) is Real and masses[-1].sign() == 1
            following = whole + 1 if whole is not None and is_positive else None
        return as_exact(masses)

    def _growth(self, *parameters: Scalar) -> Callable[[int], Scalar] | None:
        """P(X = k + 1) / P(X = k) as a function of k. None if the formula does not hold for these parameters."""
        raise NotImplementedError


class Continuous(Distribution):
    def _density(self, x: Scalar, *parameters: Scalar) -> Scalar:
        raise NotImplementedError

    @overload
    def pdf(self, x: RealNumber) -> Scalar: ...  # type: ignore[overload-overlap]
    @overload
    def pdf(self, x: Numbers) -> Array: ...
    def pdf(self, x: Numbers) -> object:
        """The density at x."""
        return self._apply(self._density, x)


def _beta_tail(is_upper: bool, a: Scalar, b: Scalar, x: Scalar) -> Scalar:
    tail = special.betaincc if is_upper else special.betainc
    return tail(a, b, x) if has_exact((a, b, x)) else float_laws.beta_tail(tail, is_upper, a, b, x)


def _gamma_tail(is_upper: bool, shape: Scalar, x: Scalar, scale: Scalar) -> Scalar:
    tail = special.gammaincc if is_upper else special.gammainc
    return tail(shape, x / scale) if has_exact((shape, x)) else float_laws.gamma_tail(tail, is_upper, shape, x, scale)


def _beta_kernel(
    x: Scalar, i: Scalar, j: Scalar, ways: Callable[[], Scalar], log_ways: Callable[[], Sequence[Scalar]]
) -> Scalar:
    """ways · xⁱ (1−x)ʲ. Floats would overflow, so they add up logarithms."""
    if has_exact(x):
        return ways() * x**i * (1 - x) ** j
    return float_laws.exp_of_sum(*log_ways(), special.xlogy(i, x), special.xlog1py(j, -x))


def _gamma_kernel(x: Scalar, k: Scalar) -> Scalar:
    """xᵏ e⁻ˣ / Γ(k + 1)"""
    if has_exact(x):
        return x**k * np.exp(-x) * special.rgamma(k + 1)
    return float_laws.exp_of_sum(special.xlogy(k, x), -x, -special.gammaln(k + 1))


def _arrangements(p: Scalar, successes: Scalar, failures: Scalar, free: Scalar) -> Scalar:
    """C(free + failures, failures) · p^successes · (1−p)^failures"""
    n = free + failures
    return _beta_kernel(
        p,
        successes,
        failures,
        lambda: special.binom(n, failures),
        lambda: [special.gammaln(n + 1), -special.gammaln(free + 1), -special.gammaln(failures + 1)],
    )


class Binomial(Discrete):
    """The successes in `n` independent trials.

    Args:
        n: The number of trials.
        p: The probability of success in each.

    Example:
        >>> @claim(n=integer(0, 9), p=real(0, 1))
        ... def binomial_mean(n, p):
        ...     return equal(Binomial(n, p).expect(lambda k: k), n * p)
    """

    def __init__(self, n: Numbers, p: Numbers) -> None:
        super().__init__(n=(n, _COUNT), p=(p, _PROBABILITY))
        trials, chance = self._values
        self.mean, self.variance = trials * chance, trials * chance * (1 - chance)

    def _mass(self, k: Scalar, *parameters: Scalar) -> Scalar:
        n, p = parameters
        return _arrangements(p, k, n - k, k)

    def _growth(self, *parameters: Scalar) -> Callable[[int], Scalar] | None:
        n, p = parameters
        odds = p / (1 - p)
        is_known = isinstance(odds, Real) and odds.is_known
        return (lambda k: (n - k) / (k + 1) * odds) if is_known else None

    def _sum(self, f: Callable[[Any], Any]) -> Any:
        counts = arange(as_index(self._values[0]) + 1)
        return sum(mass * f(k) for k, mass in zip(counts, self.pmf(counts), strict=True))

    def _has_mass(self, k: Scalar, *parameters: Scalar) -> bool:
        return (k >= 0) & (k <= parameters[0]) & (k == np.floor(k))

    def _is_inside(self, x: Scalar, *parameters: Scalar) -> bool:
        return (x >= 0) & (x < parameters[0])

    def _tail(self, is_upper: bool, x: Scalar, *parameters: Scalar) -> Scalar:
        n, p = parameters
        return _beta_tail(not is_upper, np.floor(x) + 1, n - np.floor(x), p)


class NegativeBinomial(Discrete):
    """The failures before success number `r`, in independent trials.

    Args:
        r: A positive number, which need not be whole.
        p: The probability of success in each trial.

    Example:
        >>> @claim(p=positive(1))
        ... def first_trial_succeeds(p):
        ...     return equal(NegativeBinomial(1, p).pmf(0), p)
    """

    def __init__(self, r: Numbers, p: Numbers) -> None:
        super().__init__(r=(r, _POSITIVE), p=(p, _POSITIVE_PROBABILITY))
        successes, chance = self._values
        self.mean = successes * (1 - chance) / chance
        self.variance = self.mean / chance

    def _mass(self, k: Scalar, *parameters: Scalar) -> Scalar:
        r, p = parameters
        return _arrangements(p, r, k, r - 1)

    def _growth(self, *parameters: Scalar) -> Callable[[int], Scalar] | None:
        r, p = parameters
        q = 1 - p
        return lambda k: (r + k) / (k + 1) * q

    def _tail(self, is_upper: bool, x: Scalar, *parameters: Scalar) -> Scalar:
        r, p = parameters
        return _beta_tail(is_upper, r, np.floor(x) + 1, p)


class Poisson(Discrete):
    """The number of events in a span.

    Args:
        mean: How many are expected.

    Example:
        >>> @claim(mean=real(0))
        ... def at_least_one_event(mean):
        ...     return equal(Poisson(mean).sf(0), 1 - np.exp(-mean))
    """

    def __init__(self, mean: Numbers) -> None:
        super().__init__(mean=(mean, _NOT_NEGATIVE))
        self.mean = self.variance = self._values[0]

    def _mass(self, k: Scalar, *parameters: Scalar) -> Scalar:
        return _gamma_kernel(parameters[0], k)

    def _growth(self, *parameters: Scalar) -> Callable[[int], Scalar] | None:
        return lambda k: parameters[0] / (k + 1)

    def _tail(self, is_upper: bool, x: Scalar, *parameters: Scalar) -> Scalar:
        return _gamma_tail(not is_upper, np.floor(x) + 1, parameters[0], 1)


class Normal(Continuous):
    """The normal law.

    Args:
        mean: Its mean.
        std: Its standard deviation.

    Example:
        >>> @claim(x=real())
        ... def normal_is_symmetric(x):
        ...     return equal(Normal().cdf(-x), Normal().sf(x))
    """

    def __init__(self, mean: Numbers = 0, std: Numbers = 1) -> None:
        super().__init__(mean=(mean, _FINITE), std=(std, _POSITIVE))
        self.mean, self.variance = self._values[0], self._values[1] ** 2

    def _density(self, x: Scalar, *parameters: Scalar) -> Scalar:
        mean, std = parameters
        return np.exp(-(((x - mean) / std) ** 2) / 2) / (std * np.sqrt(2 * (pi if has_exact(x) else np.pi)))

    def _expect(self, f: Callable[[Any], Numbers]) -> Any:
        mean, std = self._values
        weighted = integral(lambda z: as_exact(f(mean + std * z)) * np.exp(-z * z / 2), -np.inf, np.inf)
        return weighted / np.sqrt(2 * as_exact(pi))

    def _is_inside(self, x: Scalar, *parameters: Scalar) -> bool:
        return True

    def _tail(self, is_upper: bool, x: Scalar, *parameters: Scalar) -> Scalar:
        mean, std = parameters
        return special.ndtr((mean - x if is_upper else x - mean) / std)


class _Normaliser(NamedTuple):
    a: Scalar
    b: Scalar
    evaluation: Evaluation
    precision: int
    value: Scalar


class Beta(Continuous):
    """The law on [0, 1] whose density is in proportion to xᵃ⁻¹(1−x)ᵇ⁻¹.

    Args:
        a: A positive number.
        b: The same.

    Example:
        >>> @claim(x=real(0, 1))
        ... def larger_of_two_uniforms(x):
        ...     return equal(Beta(2, 1).cdf(x), x * x)
    """

    def __init__(self, a: Numbers, b: Numbers) -> None:
        super().__init__(a=(a, _POSITIVE), b=(b, _POSITIVE))
        p, q = self._values
        self.mean = p / (p + q)
        self.variance = self.mean * (q / (p + q)) / (p + q + 1)  # In this order no double overflows.
        self._known: _Normaliser | None = None

    def _normaliser(self, a: Scalar, b: Scalar) -> Scalar:
        """An integral asks for the same one thousands of times."""
        known = self._known
        if not (
            known and known.a is a and known.b is b and known.evaluation is current() and known.precision == ctx.prec
        ):
            known = self._known = _Normaliser(a, b, current(), ctx.prec, 1 / special.beta(a, b))
        return known.value

    def _density(self, x: Scalar, *parameters: Scalar) -> Scalar:
        a, b = parameters
        if not 0 < x < 1:
            if x < 0 or x > 1:
                return 0
            if (x == 0 and a < 1) or (x == 1 and b < 1):
                return _infinity_like(x)
        return _beta_kernel(
            x,
            a - 1,
            b - 1,
            lambda: self._normaliser(a, b),
            lambda: [special.gammaln(a + b), -special.gammaln(a), -special.gammaln(b)],
        )

    def _expect(self, f: Callable[[Any], Numbers]) -> Any:
        i, j = self._values[0] - 1, self._values[1] - 1
        return integral(lambda x: as_exact(f(x)) * (x**i * (1 - x) ** j), 0, 1) / special.beta(*self._values)

    def _is_inside(self, x: Scalar, *parameters: Scalar) -> bool:
        return (x > 0) & (x < 1)

    def _tail(self, is_upper: bool, x: Scalar, *parameters: Scalar) -> Scalar:
        a, b = parameters
        return _beta_tail(is_upper, a, b, x)


class Gamma(Continuous):
    """The law on [0, ∞) whose density is in proportion to x^(shape−1) exp(−x/scale).

    Args:
        shape: A positive number.
        scale: The same.

    Example:
        >>> @claim(x=positive())
        ... def exponential_tail(x):
        ...     return equal(Gamma(1, scale=2).sf(x), np.exp(-x / 2))
    """

    def __init__(self, shape: Numbers, scale: Numbers = 1) -> None:
        super().__init__(shape=(shape, _POSITIVE), scale=(scale, _POSITIVE))
        k, theta = self._values
        self.mean, self.variance = k * theta, k * theta * theta

    def _density(self, x: Scalar, *parameters: Scalar) -> Scalar:
        shape, scale = parameters
        if x == 0 and shape < 1:
            return _infinity_like(x)
        return _gamma_kernel(x / scale, shape - 1) / scale if _is_size(x) else 0

    def _expect(self, f: Callable[[Any], Numbers]) -> Any:
        shape, scale = self._values
        weighted = integral(lambda t: as_exact(f(scale * t)) * (t ** (shape - 1) * np.exp(-t)), 0, np.inf)
        return weighted * special.rgamma(shape)

    def _is_inside(self, x: Scalar, *parameters: Scalar) -> bool:
        return x > 0

    def _tail(self, is_upper: bool, x: Scalar, *parameters: Scalar) -> Scalar:
        shape, scale = parameters
        return _gamma_tail(is_upper, shape, x, scale)
