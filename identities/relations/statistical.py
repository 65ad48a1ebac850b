"""The relations that a simulation returns. They only record a batch of samples and what is claimed of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from identities.errors import StatementError

MAX_ELEMENTS = 100_000
"""The most numbers that one sample may hold."""


@dataclass(frozen=True)
class Observation:
    relation: str
    batches: tuple[Any, ...]
    """One array of samples, or two. Samples run along the first axis."""
    within: Any
    value: Any = None
    bounds: Any = None
    max_std: Any = None
    law: Any = None

    def __bool__(self) -> bool:
        raise StatementError(f"One batch cannot decide {self.relation}(): return it, or several in a tuple.")


def _samples(relation: str, given: Any) -> Any:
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


def _per_element(relation: str, name: str, given: Any, samples: Any, positive: bool = False) -> Any:
    """A parameter as one float for each element of a sample."""
    try:
        values = np.broadcast_to(np.asarray(given, dtype=float), samples.shape[1:]).ravel()
    except (TypeError, ValueError):
        raise StatementError(
            f"{relation}({name}={given!r}) must be a number, or an array of one sample's shape, {samples.shape[1:]}. "
            "Samples run along the first axis."
        ) from None
    if not np.isfinite(values).all() or (positive and values.min() <= 0):
        reason = ": no number of samples shows an error of exactly 0" if name == "within" else ""
        raise StatementError(f"{relation}({name}={given!r}) must be finite{' and positive' * positive}{reason}.")
    return values


def _within(relation: str, within: Any, samples: Any, below_one: bool) -> Any:
    values = _per_element(relation, "within", within, samples, positive=True)
    if below_one and values.max() >= 1:
        raise StatementError(f"{relation}(within={within!r}) would hold for any sampler: within must be below 1.")
    return values


def _mean(relation: str, given: Any, value: Any, within: Any, bounds: Any, max_std: Any) -> Observation:
    samples = _samples(relation, given)
    if bounds is None and max_std is None:
        raise StatementError(
            f"{relation}(within={within!r}) needs bounds=(lo, hi) or max_std=...: "
            "without one, no number of samples can decide a mean."
        )
    if bounds is not None:
        if not hasattr(bounds, "__len__") or len(bounds) != 2:
            raise StatementError(f"{relation}(bounds={bounds!r}) must be a pair (lo, hi).")
        ends = [_per_element(relation, "bounds", end, samples) for end in bounds]
        if np.any(ends[0] > ends[1]):
            raise StatementError(f"{relation}(bounds={bounds!r}) is reversed: lo must not be above hi.")
    return Observation(
        relation,
        (samples,),
        _within(relation, within, samples, below_one=relation == "probability_is"),
        _per_element(relation, "p" if relation == "probability_is" else "value", value, samples),
        None if bounds is None else ends,
        None if max_std is None else _per_element(relation, "max_std", max_std, samples, positive=True),
    )


def mean_is(samples: Any, value: Any, *, within: Any, bounds: Any = None, max_std: Any = None) -> Observation:
    """The mean is within `within` of `value`. Give the samples' `bounds`, or a `max_std` that their spread is under."""
    return _mean("mean_is", samples, value, within, bounds, max_std)


def mean_at_most(samples: Any, value: Any, *, within: Any, bounds: Any = None, max_std: Any = None) -> Observation:
    """The mean is below `value + within`."""
    return _mean("mean_at_most", samples, value, within, bounds, max_std)


def mean_at_least(samples: Any, value: Any, *, within: Any, bounds: Any = None, max_std: Any = None) -> Observation:
    """The mean is above `value - within`."""
    return _mean("mean_at_least", samples, value, within, bounds, max_std)


def probability_is(events: Any, p: Any, *, within: Any) -> Observation:
    """The chance of True is within `within` of `p`."""
    observation = _mean("probability_is", events, p, within, (0, 1), None)
    values = observation.batches[0]
    if np.asarray(events).dtype != bool and not np.all((values == 0) | (values == 1) | np.isnan(values)):
        raise StatementError("probability_is(events) needs True and False, as from x > 0. For numbers use mean_is.")
    if np.any(abs(observation.value - 0.5) > 0.5 + 1e-12):
        raise StatementError(f"probability_is(p={p!r}) must lie in [0, 1].")
    return observation


def follows(samples: Any, law: Any, *, within: Any) -> Observation:
    """The samples' CDF differs nowhere by `within` from `law`, which is a CDF or has `.cdf`."""
    samples = _samples("follows", samples)
    if not callable(getattr(law, "cdf", law)):
        raise StatementError(f"follows(law={law!r}) needs a CDF, or an object with .cdf such as Normal(0, 1).")
    return Observation("follows", (samples,), _within("follows", within, samples, below_one=True), law=law)


def same_distribution(a: Any, b: Any, *, within: Any) -> Observation:
    """The CDFs of two samplers differ nowhere by `within`. The i-th samples of the two may depend on each other."""
    a, b = _samples("same_distribution", a), _samples("same_distribution", b)
    if a.shape[1:] != b.shape[1:]:
        raise StatementError(f"same_distribution() got samples of different shapes, {a.shape[1:]} and {b.shape[1:]}.")
    return Observation("same_distribution", (a, b), _within("same_distribution", within, a, below_one=True))
