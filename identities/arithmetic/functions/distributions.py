"""Distributions. Inside a claim, or given an exact value, they are exact; elsewhere the same formulas run in floats."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from identities.arithmetic.arrays import each, has_exact, to_exact
from identities.arithmetic.evaluation import state
from identities.arithmetic.numbers import Undefined, lift, pi

_RULES: dict[str, Callable[[Any], Any]] = {
    "a count": lambda x: (x >= 0) & (x == np.floor(x)),
    "in [0, 1]": lambda x: (x >= 0) & (x <= 1),
    "in (0, 1]": lambda x: (x > 0) & (x <= 1),
    "positive": lambda x: x > 0,
    "at least 0": lambda x: x >= 0,
    "real": lambda x: np.isfinite(x),
}


class ParameterError(ValueError):
    """A distribution does not exist for these parameters. In a claim that means a missing premise."""


def _is_exact(*values: Any) -> bool:
    return not (state.idle or state.rough) or has_exact(values)


class Distribution:
    """A subclass gives scalar formulas for use strictly inside the support; this class deals with the rest."""

    def __init__(self, **parameters: tuple[Any, str]) -> None:
        values = [value for value, _ in parameters.values()]
        self._names = list(parameters)
        self._values = list(map(to_exact if _is_exact(*values) else np.float64, values))
        for (name, (given, rule)), value in zip(parameters.items(), self._values, strict=True):
            if not np.all(_RULES[rule](value)):
                raise ParameterError(f"{type(self).__name__}({name}={given!r}) does not exist: {name} must be {rule}.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map('{}={}'.format, self._names, self._values))})"

    def _apply(self, formula: Callable[..., Any], x: Any) -> Any:
        if _is_exact(x, *self._values):
            return each(lambda *args: args[0] if type(args[0]) is Undefined else lift(formula(*args)), x, *self._values)
        state.work += 5 * np.size(x)
        with np.errstate(all="ignore"):
            return np.vectorize(formula, otypes=[float])(np.float64(x), *self._values)[()]

    def _tail(self, upper: bool, x: Any, *parameters: Any) -> Any:
        raise NotImplementedError

    def cdf(self, x: Any) -> Any:
        """P(X ≤ x)"""
        return self._apply(lambda *args: self._tail(False, *args), x)

    def sf(self, x: Any) -> Any:
        """P(X > x)"""
        return self._apply(lambda *args: self._tail(True, *args), x)


class Discrete(Distribution):
    def _mass(self, k: Any, *parameters: Any) -> Any:
        raise NotImplementedError

    def pmf(self, k: Any) -> Any:
        """P(X = k)"""
        return self._apply(lambda k, *rest: self._mass(k, *rest) if 0 <= k == np.floor(k) < np.inf else 0, k)


class Continuous(Distribution):
    def _density(self, x: Any, *parameters: Any) -> Any:
        raise NotImplementedError

    def pdf(self, x: Any) -> Any:
        """The density at x."""
        return self._apply(self._density, x)


def _beta_tail(upper: bool, a: Any, b: Any, x: Any) -> Any:
    return special.betaincc(a, b, x) if upper else special.betainc(a, b, x)


def _gamma_tail(upper: bool, shape: Any, x: Any) -> Any:
    return special.gammaincc(shape, x) if upper else special.gammainc(shape, x)


def _beta_kernel(x: Any, i: Any, j: Any, ways: Callable[[], Any], log_ways: Callable[[], Any]) -> Any:
    """ways · xⁱ (1−x)ʲ. Floats would overflow, so they go through logarithms."""
    if has_exact(x):
        return ways() * x**i * (1 - x) ** j
    return np.exp(log_ways() + special.xlogy(i, x) + special.xlog1py(j, -x))


def _gamma_kernel(x: Any, k: Any) -> Any:
    """xᵏ e⁻ˣ / Γ(k + 1)"""
    if has_exact(x):
        return x**k * np.exp(-x) * special.rgamma(k + 1)
    return np.exp(special.xlogy(k, x) - x - special.gammaln(k + 1))


def _arrangements(p: Any, successes: Any, failures: Any, free: Any) -> Any:
    """C(free + failures, failures) · p^successes · (1−p)^failures"""
    n = free + failures
    return _beta_kernel(
        p,
        successes,
        failures,
        lambda: special.binom(n, failures),
        lambda: special.gammaln(n + 1) - special.gammaln(free + 1) - special.gammaln(failures + 1),
    )


class Binomial(Discrete):
    """The successes in `n` independent trials of chance `p`."""

    def __init__(self, n: Any, p: Any) -> None:
        super().__init__(n=(n, "a count"), p=(p, "in [0, 1]"))
        n, p = self._values
        self.mean, self.variance = n * p, n * p * (1 - p)

    def _mass(self, k: Any, *parameters: Any) -> Any:
        n, p = parameters
        return _arrangements(p, k, n - k, k) if k <= n else 0

    def _tail(self, upper: bool, x: Any, *parameters: Any) -> Any:
        n, p = parameters
        return _beta_tail(not upper, np.floor(x) + 1, n - np.floor(x), p) if 0 <= x < n else (x < 0) == upper


class NegativeBinomial(Discrete):
    """The failures before success number `r`, in independent trials of chance `p`."""

    def __init__(self, r: Any, p: Any) -> None:
        super().__init__(r=(r, "positive"), p=(p, "in (0, 1]"))
        r, p = self._values
        self.mean, self.variance = r * (1 - p) / p, r * (1 - p) / p**2

    def _mass(self, k: Any, *parameters: Any) -> Any:
        r, p = parameters
        return _arrangements(p, r, k, r - 1)

    def _tail(self, upper: bool, x: Any, *parameters: Any) -> Any:
        r, p = parameters
        return _beta_tail(upper, r, np.floor(x) + 1, p) if 0 <= x < np.inf else (x < 0) == upper


class Poisson(Discrete):
    def __init__(self, mean: Any) -> None:
        super().__init__(mean=(mean, "at least 0"))
        self.mean = self.variance = self._values[0]

    def _mass(self, k: Any, *parameters: Any) -> Any:
        return _gamma_kernel(parameters[0], k)

    def _tail(self, upper: bool, x: Any, *parameters: Any) -> Any:
        return _gamma_tail(not upper, np.floor(x) + 1, parameters[0]) if 0 <= x < np.inf else (x < 0) == upper


class Normal(Continuous):
    def __init__(self, mean: Any = 0, std: Any = 1) -> None:
        super().__init__(mean=(mean, "real"), std=(std, "positive"))
        self.mean, self.variance = self._values[0], self._values[1] ** 2

    def _density(self, x: Any, *parameters: Any) -> Any:
        mean, std = parameters
        return np.exp(-(((x - mean) / std) ** 2) / 2) / (std * np.sqrt(2 * (pi if has_exact(x) else np.pi)))

    def _tail(self, upper: bool, x: Any, *parameters: Any) -> Any:
        mean, std = parameters
        return special.ndtr((mean - x if upper else x - mean) / std)


class Beta(Continuous):
    def __init__(self, a: Any, b: Any) -> None:
        super().__init__(a=(a, "positive"), b=(b, "positive"))
        a, b = self._values
        self.mean, self.variance = a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))

    def _density(self, x: Any, *parameters: Any) -> Any:
        a, b = parameters
        if x < 0 or x > 1:
            return 0
        if (x == 0 and a < 1) or (x == 1 and b < 1):
            return np.inf
        return _beta_kernel(x, a - 1, b - 1, lambda: 1 / special.beta(a, b), lambda: -special.betaln(a, b))

    def _tail(self, upper: bool, x: Any, *parameters: Any) -> Any:
        a, b = parameters
        return _beta_tail(upper, a, b, x) if 0 < x < 1 else (x <= 0) == upper


class Gamma(Continuous):
    def __init__(self, shape: Any, scale: Any = 1) -> None:
        super().__init__(shape=(shape, "positive"), scale=(scale, "positive"))
        shape, scale = self._values
        self.mean, self.variance = shape * scale, shape * scale**2

    def _density(self, x: Any, *parameters: Any) -> Any:
        shape, scale = parameters
        if x == 0 and shape < 1:
            return np.inf
        return _gamma_kernel(x / scale, shape - 1) / scale if 0 <= x < np.inf else 0

    def _tail(self, upper: bool, x: Any, *parameters: Any) -> Any:
        shape, scale = parameters
        return _gamma_tail(upper, shape, x / scale) if x > 0 else upper
