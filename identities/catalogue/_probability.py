"""Moments of variables on a finite space: `p` is the law, and each variable has its shape."""

from typing import Any

import numpy as np


def expectation(p: Any, x: Any) -> Any:
    return np.sum(p * x)


def covariance(p: Any, x: Any, y: Any) -> Any:
    return expectation(p, (x - expectation(p, x)) * (y - expectation(p, y)))


def variance(p: Any, x: Any) -> Any:
    return covariance(p, x, x)


def given_row(joint: Any, x: Any) -> Any:
    """E(X ∣ row), as a variable on the whole table. A row of probability 0 gets 0, which no expectation sees."""
    mass = joint.sum(axis=1, keepdims=True)
    return np.where(mass > 0, (joint * x).sum(axis=1, keepdims=True) / mass, 0)


def covariance_given_row(joint: Any, x: Any, y: Any) -> Any:
    return given_row(joint, (x - given_row(joint, x)) * (y - given_row(joint, y)))
