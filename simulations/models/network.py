"""A feed-forward network and backpropagation: a₀ = x, zₖ = Wₖaₖ₋₁ + bₖ, aₖ = fₖ(zₖ)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats


class Activation(NamedTuple):
    """A function that acts entry by entry, and its derivative."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]


IDENTITY = Activation(lambda z: z, np.ones_like)
SQUARE = Activation(np.square, lambda z: 2 * z)
TANH = Activation(np.tanh, lambda z: 1 / np.cosh(z) ** 2)


class Layer(NamedTuple):
    weights: Floats
    bias: Floats | float
    activation: Activation


class Gradient(NamedTuple):
    """The derivatives of the cost by one layer's z, weights and bias."""

    delta: Floats
    weights: Floats
    bias: Floats


def forward(layers: Sequence[Layer], x: Floats) -> tuple[list[Floats], list[Floats]]:
    """z₁, …, zᵣ and a₀, …, aᵣ."""
    sums, outputs = [], [x]
    for layer in layers:
        sums.append(layer.weights @ outputs[-1] + layer.bias)
        outputs.append(layer.activation.value(sums[-1]))
    return sums, outputs


def cost(layers: Sequence[Layer], x: Floats, target: Floats) -> float:
    """½‖y − target‖², for the output y."""
    return np.sum((forward(layers, x)[1][-1] - target) ** 2) / 2


def backward(layers: Sequence[Layer], x: Floats, target: Floats) -> list[Gradient]:
    """The gradient of `cost`, layer by layer."""
    sums, outputs = forward(layers, x)
    gradients: list[Gradient] = []
    by_output = outputs[-1] - target
    for k in reversed(range(len(layers))):
        delta = layers[k].activation.slope(sums[k]) * by_output
        gradients.insert(0, Gradient(delta, np.outer(delta, outputs[k]), delta))
        by_output = layers[k].weights.T @ delta
    return gradients


def descend(layers: Sequence[Layer], x: Floats, target: Floats, rate: float) -> list[Layer]:
    """The layers after one step of gradient descent on one example."""
    return [
        Layer(layer.weights - rate * gradient.weights, layer.bias - rate * gradient.bias, layer.activation)
        for layer, gradient in zip(layers, backward(layers, x, target), strict=True)
    ]
