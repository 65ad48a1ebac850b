"""The relations that a simulation returns. They only record a batch of samples and what is claimed of it."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from identities.annotations import Array, Numbers
from identities.errors import StatementError
from simulations.arrays import Floats
from simulations.sequential.mean import BOTH_SIDES, TOO_HIGH, TOO_LOW, Bounds

MAX_ELEMENTS = 100_000
"""The most numbers that one sample may hold."""

_PROBABILITY_ROUNDING = 1e-12
"""How far outside [0, 1] a computed probability may lie."""

Cdf: TypeAlias = Callable[[Array], Numbers]


@runtime_checkable
class HasCdf(Protocol):
    def cdf(self, x: Array, /) -> Numbers: ...


Law: TypeAlias = Cdf | HasCdf


class MeanClaim(enum.Enum):
    """The function that states it, and the ways in which the mean can be wrong."""

    IS = "mean_is", BOTH_SIDES
    AT_MOST = "mean_at_most", (TOO_HIGH,)
    AT_LEAST = "mean_at_least", (TOO_LOW,)
    PROBABILITY = "probability_is", BOTH_SIDES

    def __init__(self, function_name: str, sides: tuple[int, ...]) -> None:
        self.function_name = function_name
        self.sides = sides


@dataclass(frozen=True)
class StatisticalRelation:
    """What `mean_is`, `follows` and their kin return. A parameter has one entry for each element of a sample."""

    function_name: str
    batches: tuple[Array, ...]
    """One array of samples, or two. Samples run along the first axis."""
    within: Floats

    def __bool__(self) -> bool:
        raise StatementError(f"One batch cannot decide {self.function_name}(): return it, or several in a tuple.")

    @property
    def sample_shape(self) -> tuple[int, ...]:
        return self.batches[0].shape[1:]


@dataclass(frozen=True)
class MeanRelation(StatisticalRelation):
    claim: MeanClaim
    value: Floats
    bounds: Bounds | None
    max_std: Floats | None


@dataclass(frozen=True)
class DistributionRelation(StatisticalRelation):
    law: Law | None
    """None where two samplers are compared."""


def _samples(relation: str, given: object) -> Array:
    samples = np.asarray(given)
    if samples.dtype.kind == "c":
        raise StatementError(f"{relation}() got complex samples: relate abs(z), z.real or z.imag.")
    if samples.dtype.kind not in "biufO" or samples.ndim == 0:
        raise StatementError(f"{relation}() needs an array with one sample along the first axis for each of size.")
    if not 0 < np.prod(samples.shape[1:]) <= MAX_ELEMENTS:
        raise StatementError(
            f"{relation}() got samples of shape {samples.shape[1:]}: the limit is 1 to {MAX_ELEMENTS:,}."
        )
    return samples if samples.dtype.kind == "f" else samples.astype(float)


def _per_element(relation: str, name: str, given: object, samples: Array, is_positive: bool = False) -> Floats:
    """A parameter as one float for each element of a sample."""
    try:
        values = np.broadcast_to(np.asarray(given, dtype=float), samples.shape[1:]).ravel()
    except (TypeError, ValueError):
        raise StatementError(
            f"{relation}({name}={given!r}) must be a number, or an array of one sample's shape, {samples.shape[1:]}. "
            "Samples run along the first axis."
        ) from None
    if not np.isfinite(values).all() or (is_positive and values.min() <= 0):
        rule = "finite and positive" if is_positive else "finite"
        reason = ": no number of samples shows an error of exactly 0" if name == "within" else ""
        raise StatementError(f"{relation}({name}={given!r}) must be {rule}{reason}.")
    return values


def _within(relation: str, within: Numbers, samples: Array, is_probability: bool) -> Floats:
    values = _per_element(relation, "within", within, samples, is_positive=True)
    if is_probability and values.max() >= 1:
        raise StatementError(f"{relation}(within={within!r}) would hold for any sampler: within must be below 1.")
    return values


def _bounds(relation: str, given: Sequence[Numbers], samples: Array) -> Bounds:
    if not hasattr(given, "__len__") or len(given) != 2:
        raise StatementError(f"{relation}(bounds={given!r}) must be a pair (lo, hi).")
    lo, hi = (_per_element(relation, "bounds", end, samples) for end in given)
    if np.any(lo > hi):
        raise StatementError(f"{relation}(bounds={given!r}) is reversed: lo must not be above hi.")
    return Bounds(lo, hi)


_Ends: TypeAlias = tuple[Numbers, Numbers] | None


def _mean(
    claim: MeanClaim, given: Numbers, value: Numbers, within: Numbers, bounds: _Ends, max_std: Numbers | None
) -> MeanRelation:
    name, is_probability = claim.function_name, claim is MeanClaim.PROBABILITY
    samples = _samples(name, given)
    if bounds is None and max_std is None:
        raise StatementError(
            f"{name}(within={within!r}) needs bounds=(lo, hi) or max_std=...: "
            "without one, no number of samples can decide a mean."
        )
    return MeanRelation(
        function_name=name,
        batches=(samples,),
        claim=claim,
        bounds=None if bounds is None else _bounds(name, bounds, samples),
        within=_within(name, within, samples, is_probability),
        value=_per_element(name, "p" if is_probability else "value", value, samples),
        max_std=None if max_std is None else _per_element(name, "max_std", max_std, samples, is_positive=True),
    )


def mean_is(
    samples: Numbers, value: Numbers, *, within: Numbers, bounds: _Ends = None, max_std: Numbers | None = None
) -> StatisticalRelation:
    """The mean is within `within` of `value`. Give the samples' `bounds`, or a `max_std` that their spread is under."""
    return _mean(MeanClaim.IS, samples, value, within, bounds, max_std)


def mean_at_most(
    samples: Numbers, value: Numbers, *, within: Numbers, bounds: _Ends = None, max_std: Numbers | None = None
) -> StatisticalRelation:
    """The mean is below `value + within`."""
    return _mean(MeanClaim.AT_MOST, samples, value, within, bounds, max_std)


def mean_at_least(
    samples: Numbers, value: Numbers, *, within: Numbers, bounds: _Ends = None, max_std: Numbers | None = None
) -> StatisticalRelation:
    """The mean is above `value - within`."""
    return _mean(MeanClaim.AT_LEAST, samples, value, within, bounds, max_std)


def probability_is(events: Numbers, p: Numbers, *, within: Numbers) -> StatisticalRelation:
    """The chance of True is within `within` of `p`."""
    relation = _mean(MeanClaim.PROBABILITY, events, p, within, (0, 1), None)
    values = relation.batches[0]
    if np.asarray(events).dtype != bool and not np.all((values == 0) | (values == 1) | np.isnan(values)):
        raise StatementError("probability_is(events) needs True and False, as from x > 0. For numbers use mean_is.")
    if np.any(abs(relation.value - 0.5) > 0.5 + _PROBABILITY_ROUNDING):
        raise StatementError(f"probability_is(p={p!r}) must lie in [0, 1].")
    return relation


def follows(samples: Numbers, law: Law, *, within: Numbers) -> StatisticalRelation:
    """The samples' CDF differs nowhere by `within` from `law`, which is a CDF or has `.cdf`."""
    batch = _samples("follows", samples)
    if not callable(getattr(law, "cdf", law)):
        raise StatementError(f"follows(law={law!r}) needs a CDF, or an object with .cdf such as Normal(0, 1).")
    return DistributionRelation("follows", (batch,), _within("follows", within, batch, is_probability=True), law)


def same_distribution(a: Numbers, b: Numbers, *, within: Numbers) -> StatisticalRelation:
    """The CDFs of two samplers differ nowhere by `within`. The i-th samples of the two may depend on each other."""
    name = "same_distribution"
    first, second = _samples(name, a), _samples(name, b)
    if first.shape[1:] != second.shape[1:]:
        raise StatementError(f"{name}() got samples of different shapes, {first.shape[1:]} and {second.shape[1:]}.")
    return DistributionRelation(name, (first, second), _within(name, within, first, is_probability=True), None)
