"""The relations that a simulation returns. They only record a batch of samples and what is claimed of it."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from identities.annotations import Array, Numbers
from identities.arithmetic.evaluation import current
from identities.errors import StatementError
from identities.relations.samples import are_integers, are_long_integers, measured_from, per_element, read_samples
from simulations.arrays import Floats
from simulations.sequential.mean import BOTH_SIDES, TOO_HIGH, TOO_LOW, Bounds
from simulations.sequential.rounding import DOUBLE, Rounding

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
    rounding: Rounding

    def __post_init__(self) -> None:
        current().note_built(self)

    def __bool__(self) -> bool:
        raise StatementError(f"One batch cannot decide {self.function_name}(): return it, or several in a tuple.")

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        """Of one sample of each batch."""
        return [batch.shape[1:] for batch in self.batches]


@dataclass(frozen=True)
class MeanRelation(StatisticalRelation):
    claim: MeanClaim
    value: Floats
    is_centred: bool
    """Whether `value` was taken off the samples and the bounds, as it is for integers too long for a double."""
    bounds: Bounds | None
    max_std: Floats | None


@dataclass(frozen=True)
class Following(StatisticalRelation):
    law: Law


@dataclass(frozen=True)
class TwoSamplers(StatisticalRelation):
    is_joint: bool


@dataclass(frozen=True)
class Independence(StatisticalRelation):
    """Its batches are x and y, and `within` has one entry."""


def _within(relation: str, within: Numbers, shape: tuple[int, ...], is_probability: bool) -> Floats:
    values = per_element(relation, "within", within, shape, is_positive=True)
    if is_probability and values.max() >= 1:
        raise StatementError(f"{relation}(within={within!r}) would hold for any sampler: within must be below 1.")
    return values


def _bounds(relation: str, given: Sequence[Numbers], shape: tuple[int, ...], origin: Array | None) -> Bounds:
    lo, hi = (per_element(relation, "bounds", measured_from(origin, end), shape) for end in given)
    if np.any(lo > hi):
        raise StatementError(f"{relation}(bounds={given!r}) is reversed: lo must not be above hi.")
    return Bounds(lo, hi)


_Ends: TypeAlias = tuple[Numbers, Numbers] | None


def _mean(
    claim: MeanClaim, given: Numbers, value: Numbers, within: Numbers, bounds: _Ends, max_std: Numbers | None
) -> MeanRelation:
    name, is_probability = claim.function_name, claim is MeanClaim.PROBABILITY
    samples = read_samples(name, given)
    if bounds is None and max_std is None:
        raise StatementError(
            f"{name}(within={within!r}) needs bounds=(lo, hi) or max_std=...: "
            "without one, no number of samples can decide a mean."
        )
    if bounds is not None and (not hasattr(bounds, "__len__") or len(bounds) != 2):
        raise StatementError(f"{name}(bounds={bounds!r}) must be a pair (lo, hi).")
    shape, value_name = samples.shape[1:], "p" if is_probability else "value"
    stated = per_element(name, value_name, value, shape)
    origin = np.asarray(value) if are_long_integers(np.asarray(value)) and are_integers(samples) else None
    return MeanRelation(
        function_name=name,
        batches=(measured_from(origin, samples),),
        within=_within(name, within, shape, is_probability),
        rounding=Rounding.of(*(np.asarray(x).dtype for x in (samples, value, *(() if bounds is None else bounds)))),
        claim=claim,
        value=stated,
        is_centred=origin is not None,
        bounds=None if bounds is None else _bounds(name, bounds, shape, origin),
        max_std=None if max_std is None else per_element(name, "max_std", max_std, shape, is_positive=True),
    )


def mean_is(
    samples: Numbers, value: Numbers, *, within: Numbers, bounds: _Ends = None, max_std: Numbers | None = None
) -> StatisticalRelation:
    """The mean of the samples is `value`. Give `bounds` or `max_std`, since no number of samples decides a mean without
    one.

    Args:
        samples: Independent samples, along the first axis.
        value: The mean that is claimed.
        within: The smallest error that must be noticed.
        bounds: A pair `(lo, hi)` that holds every sample.
        max_std: An upper bound on their standard deviation, for samples without bounds.

    Example:
        >>> @simulation
        ... def a_die_averages_three_and_a_half(rng, size):
        ...     return mean_is(rng.integers(1, 7, size), 3.5, within=0.02, bounds=(1, 6))
    """
    return _mean(MeanClaim.IS, samples, value, within, bounds, max_std)


def mean_at_most(
    samples: Numbers, value: Numbers, *, within: Numbers, bounds: _Ends = None, max_std: Numbers | None = None
) -> StatisticalRelation:
    """The mean of the samples is at most `value`.

    Args:
        samples: Independent samples, along the first axis.
        value: As for `mean_is`.
        within: As for `mean_is`.
        bounds: As for `mean_is`.
        max_std: As for `mean_is`.

    Example:
        >>> @simulation
        ... def a_normal_is_seldom_far(rng, size):
        ...     return mean_at_most(abs(rng.normal(size=size)) > 2, 1 / 4, within=0.01, bounds=(0, 1))
    """
    return _mean(MeanClaim.AT_MOST, samples, value, within, bounds, max_std)


def mean_at_least(
    samples: Numbers, value: Numbers, *, within: Numbers, bounds: _Ends = None, max_std: Numbers | None = None
) -> StatisticalRelation:
    """The mean of the samples is at least `value`.

    Args:
        samples: Independent samples, along the first axis.
        value: As for `mean_is`.
        within: As for `mean_is`.
        bounds: As for `mean_is`.
        max_std: As for `mean_is`.

    Example:
        >>> @simulation
        ... def a_square_is_large_on_average(rng, size):
        ...     return mean_at_least(rng.normal(1, 1, size) ** 2, 1, within=0.05, max_std=3)
    """
    return _mean(MeanClaim.AT_LEAST, samples, value, within, bounds, max_std)


def probability_is(events: Numbers, p: Numbers, *, within: Numbers) -> StatisticalRelation:
    """The probability of an event is `p`.

    Args:
        events: Independent truth values, along the first axis.
        p: The probability of True that is claimed.
        within: The smallest error that must be noticed.

    Example:
        >>> @simulation
        ... def two_dice_tie(rng, size):
        ...     return probability_is(rng.integers(6, size=size) == rng.integers(6, size=size), 1 / 6, within=0.01)
    """
    relation = _mean(MeanClaim.PROBABILITY, events, p, within, (0, 1), None)
    values = relation.batches[0]
    if values.dtype != bool and not np.all((values == 0) | (values == 1) | (values != values)):
        raise StatementError("probability_is(events) needs True and False, as from x > 0. For numbers use mean_is.")
    if np.any(abs(relation.value - 0.5) > 0.5 + max(_PROBABILITY_ROUNDING, relation.rounding.relative)):
        raise StatementError(f"probability_is(p={p!r}) must lie in [0, 1].")
    return relation


def follows(samples: Numbers, law: Law, *, within: Numbers) -> StatisticalRelation:
    """The samples follow a law, which may be continuous, discrete or mixed.

    Args:
        samples: Independent samples, along the first axis.
        law: A CDF, or anything with `.cdf`, as our distributions and SciPy's have.
        within: The smallest gap between the two CDFs that must be noticed.

    Example:
        >>> @simulation
        ... def sum_of_exponentials(rng, size):
        ...     return follows(rng.exponential(size=(size, 3)).sum(axis=1), Gamma(3), within=0.02)
    """
    name = "follows"
    batch = read_samples(name, samples)
    if not callable(getattr(law, "cdf", law)):
        raise StatementError(
            f"follows(law={law!r}) needs a CDF, or an object with .cdf such as Normal(0, 1). "
            "For a law of vectors, draw from it and write same_distribution(samples, draws, within=...)."
        )
    tolerance = _within(name, within, batch.shape[1:], is_probability=True)
    return Following(name, (batch,), tolerance, Rounding.of(batch.dtype), law)


def same_distribution(a: Numbers, b: Numbers, *, within: Numbers, joint: bool = True) -> StatisticalRelation:
    """Two samplers have the same law. They may depend on each other.

    Args:
        a: Independent samples, along the first axis.
        b: The same, from the other sampler.
        within: The smallest gap between two CDFs that must be noticed.
        joint: For samples that are vectors, whether to compare their sums, differences and other projections too, and
            not only each element.

    Example:
        >>> @simulation
        ... def a_normal_is_symmetric(rng, size):
        ...     x = rng.normal(size=size)
        ...     return same_distribution(x, -x, within=0.02)
    """
    name = "same_distribution"
    first, second = read_samples(name, a), read_samples(name, b)
    if first.shape[1:] != second.shape[1:]:
        raise StatementError(f"{name}() got samples of different shapes, {first.shape[1:]} and {second.shape[1:]}.")
    if not isinstance(joint, bool | np.bool_):
        raise StatementError(f"{name}(joint={joint!r}) must be True or False.")
    tolerance = _within(name, within, first.shape[1:], is_probability=True)
    return TwoSamplers(name, (first, second), tolerance, Rounding.of(first.dtype, second.dtype), bool(joint))


def independent(x: Numbers, y: Numbers, *, within: float) -> StatisticalRelation:
    """The pairs (x, y) have the joint law of x and y drawn apart.

    Args:
        x: Independent samples, along the first axis.
        y: One for each of those.
        within: The smallest gap between the CDFs of a projection that must be noticed.

    Example:
        >>> @simulation
        ... def sum_and_difference(rng, size):
        ...     x, y = rng.normal(size=(2, size))
        ...     return independent(x + y, x - y, within=0.03)
    """
    name = "independent"
    first, second = read_samples(name, x), read_samples(name, y)
    if len(first) != len(second):
        raise StatementError(f"{name}() got {len(first)} samples of x and {len(second)} of y: they must come in pairs.")
    if np.ndim(within):
        raise StatementError(f"{name}(within={within!r}) must be one number.")
    # Both sides of the comparison are made of the same numbers, so their own rounding favours neither.
    return Independence(name, (first, second), _within(name, within, (), is_probability=True), DOUBLE)
