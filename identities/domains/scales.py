"""The mix of scales and ties from which random coordinates come."""

import math
from random import Random

from identities.domains.cells import Regime
from identities.domains.points import Box, as_box

REGIME_CYCLE = (
    *(Regime.SMALL, Regime.MODERATE, Regime.MODERATE, Regime.SPREAD),
    *(Regime.SMALL, Regime.MODERATE, Regime.SCALED, Regime.MODERATE),
    *(Regime.WILD, Regime.MODERATE, Regime.SMALL, Regime.SPREAD),
    *(Regime.MODERATE, Regime.WILD, Regime.MODERATE, Regime.SCALED),
)
"""Most inputs are of ordinary size, so that extremes which cannot be settled stay a minority."""

TIED_SHARE = 0.35
"""Of the inputs, those that have a tie."""

_MODERATE_DECADES = (-0.5, 0.9)
_SCALED_DECADES = (3, 8, 20, 300)
"""A scaled argument's size lies within one of these many orders of magnitude of 1."""
_SPREADS = {Regime.SPREAD: (1e2, 1e4, 1e8, 1e3), Regime.WILD: (1e2, 1e4, 1e8, 1e20)}
"""The entries of an argument lie within one of these factors of 1."""
_NEAR_DECADES = (-16, -1)
"""The relative distance between two numbers that are nearly tied."""
_NEAR_OVERFLOW = 1e307
_TWIN_FACTORS = (1, 1, 1, 1, -1, 2, -2, 0.5)
_REPEATED_SHARES = (0.3, 0.7, 1)
"""How much of an array is set to one value."""


def draw_scale(random: Random, regime: Regime) -> float:
    """The size that the entries of an argument share."""
    if regime is Regime.SCALED:
        return math.pow(10 ** random.uniform(-1, 1), random.choice(_SCALED_DECADES))
    if regime in _SPREADS:
        return random.choice(_SPREADS[regime])
    return math.pow(10, random.uniform(*_MODERATE_DECADES))


def _near(x: float, random: Random) -> float:
    """x itself, or a number that differs from it by anything from one bit to a tenth."""
    if random.random() < 0.5 or abs(x) > _NEAR_OVERFLOW:
        return x
    return x * (1 + random.gauss(0, 1) * math.pow(10, random.uniform(*_NEAR_DECADES)))


def multiple_of_one(boxes: list[Box], random: Random) -> Box:
    """Exactly, or nearly."""
    factor, is_exact = random.choice(_TWIN_FACTORS), random.random() < 0.5
    box = random.choice(boxes)
    items = [x if is_exact else _near(x, random) for x in box.flat]
    return as_box([x if abs(x) > _NEAR_OVERFLOW else x * factor for x in items], box.shape)


def with_repeats(box: Box, random: Random) -> Box:
    """The box with some of its coordinates equal, nearly equal, or zero."""
    value, share = random.choice([0, *box.flat[:2]]), random.choice(_REPEATED_SHARES)
    return as_box([_near(value, random) if random.random() < share else x for x in box.flat], box.shape)
