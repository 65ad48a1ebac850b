"""Moments of variables on a finite space: `p` is the law, and each variable has its shape."""

import numpy as np

from identities import Array, Scalar


def expectation(p: Array, x: Array) -> Scalar:
    return np.sum(p * x)


def covariance(p: Array, x: Array, y: Array) -> Scalar:
    return expectation(p, (x - expectation(p, x)) * (y - expectation(p, y)))


def variance(p: Array, x: Array) -> Scalar:
    return covariance(p, x, x)


def given_row(joint: Array, x: Array) -> Array:
    """E(X ∣ row), as a variable on the whole table. A row of probability 0 gets 0, which no expectation sees."""
    mass = joint.sum(axis=1, keepdims=True)
    return np.where(mass > 0, (joint * x).sum(axis=1, keepdims=True) / mass, 0)


def covariance_given_row(joint: Array, x: Array, y: Array) -> Array:
    return given_row(joint, (x - given_row(joint, x)) * (y - given_row(joint, y)))
