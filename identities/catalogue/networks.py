"""Feed-forward networks and backpropagation

a₀ = x, zₖ = Wₖaₖ₋₁ + bₖ, aₖ = fₖ(zₖ) and y = aᵣ. The cost is C = ½‖y − target‖², δₖ = ∂C/∂zₖ, and Jₖ is the Jacobian
of fₖ at zₖ. Each fact checks the code in `simulations.models.network`.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from hypothesis import strategies as st

from identities import (
    Array,
    Relation,
    Scalar,
    at_most,
    claim,
    derivative,
    equal,
    integer,
    less,
    matrix,
    plot,
    positive,
    vector,
)
from simulations.models.network import IDENTITY, SQUARE, TANH, Layer, backward, cost, descend, forward

ACTIVATIONS = {"identity": IDENTITY, "square": SQUARE, "tanh": TANH}
WIDTH = integer(1, 4)
"""Of the input and of two layers: p, h and c."""
PAIRS = st.tuples(st.sampled_from(list(ACTIVATIONS)), st.sampled_from(list(ACTIVATIONS)))
X, TARGET = vector("p"), vector("c")
W1, B1 = matrix("h", "p"), vector("h")
W2, B2 = matrix("c", "h"), vector("c")


def two_layers(w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str]) -> list[Layer]:
    return [Layer(w1, b1, ACTIVATIONS[f[0]]), Layer(w2, b2, ACTIVATIONS[f[1]])]


def true_delta(layers: list[Layer], k: int, x: Array, target: Array) -> Array:
    """∂C/∂z of layer k, counted from 0, by differentiating the rest of the network."""
    return derivative(lambda z: cost(layers[k + 1 :], layers[k].activation.value(z), target), forward(layers, x)[0][k])


def true_gradient(layers: list[Layer], k: int, part: Literal["weights", "bias"], x: Array, target: Array) -> Array:
    """∂C by the "weights" or the "bias" of layer k."""

    def with_part(value: Array) -> Scalar:
        changed = layers[k]._replace(weights=value) if part == "weights" else layers[k]._replace(bias=value)
        return cost([*layers[:k], changed, *layers[k + 1 :]], x, target)

    return derivative(with_part, getattr(layers[k], part))


@claim(p=WIDTH, h=WIDTH, c=WIDTH, x=X, w1=W1, b1=B1, w2=W2, b2=B2, f=PAIRS)
def network_forward_pass(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], p: int, h: int, c: int
) -> Relation:
    """With Wₖ of shape hₖ × hₖ₋₁, the recursion maps ℝᵖ to ℝᶜ and equals the nested formula, entry by entry"""
    f1, f2 = (ACTIVATIONS[name].value for name in f)
    hidden = [f1(sum(w1[j, i] * x[i] for i in range(p)) + b1[j]) for j in range(h)]
    nested = [f2(sum(w2[k, j] * hidden[j] for j in range(h)) + b2[k]) for k in range(c)]
    return equal(forward(two_layers(w1, b1, w2, b2, f), x)[1][-1], nested)


@claim(p=WIDTH, h=WIDTH, c=WIDTH, x=X, w1=W1, b1=B1, w2=W2, b2=B2, f=PAIRS, target=TARGET)
def backprop_recursion(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], target: Array
) -> Iterator[Relation]:
    """δᵣ = Jᵣᵀ ∇C(y), and δₖ₋₁ = Jₖ₋₁ᵀ Wₖᵀ δₖ"""
    layers = two_layers(w1, b1, w2, b2, f)
    first, second = backward(layers, x, target)
    sums, outputs = forward(layers, x)
    jacobians = [derivative(layer.activation.value, z) for layer, z in zip(layers, sums, strict=True)]
    yield equal(second.delta, jacobians[1].T @ (outputs[2] - target))
    yield equal(first.delta, jacobians[0].T @ w2.T @ second.delta)
    yield equal(second.delta, true_delta(layers, 1, x, target))
    yield equal(first.delta, true_delta(layers, 0, x, target))


@claim(p=WIDTH, h=WIDTH, c=WIDTH, x=X, w1=W1, b1=B1, w2=W2, b2=B2, f=PAIRS, target=TARGET)
def backprop_weight_gradient(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], target: Array
) -> Iterator[Relation | bool]:
    """∂C/∂Wₖ = δₖ aₖ₋₁ᵀ, of shape hₖ × hₖ₋₁"""
    layers = two_layers(w1, b1, w2, b2, f)
    _, outputs = forward(layers, x)
    for k, gradient in enumerate(backward(layers, x, target)):
        yield gradient.weights.shape == layers[k].weights.shape
        yield equal(gradient.weights, np.outer(gradient.delta, outputs[k]))
        yield equal(gradient.weights, true_gradient(layers, k, "weights", x, target))


@claim(p=WIDTH, h=WIDTH, c=WIDTH, x=X, w1=W1, b1=B1, w2=W2, b2=B2, f=PAIRS, target=TARGET)
def backprop_bias_gradient(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], target: Array
) -> Iterator[Relation]:
    """∂C/∂bₖ = δₖ"""
    layers = two_layers(w1, b1, w2, b2, f)
    for k, gradient in enumerate(backward(layers, x, target)):
        yield equal(gradient.bias, gradient.delta)
        yield equal(gradient.bias, true_gradient(layers, k, "bias", x, target))


@claim(x=vector("p"), w=matrix("c", "p"), b=vector("c"), target=vector("c"), share=positive(1))
def gradient_step_descends(x: Array, w: Array, b: Array, target: Array, share: Scalar) -> Relation:
    """If ∇C is L-Lipschitz and 0 < η ≤ 1/L, then C(θ − η∇C) ≤ C(θ) − η‖∇C‖²/2

    For one linear layer L = ‖x‖² + 1.
    """
    layers = [Layer(w, b, IDENTITY)]
    rate = share / (x @ x + 1)
    (gradient,) = backward(layers, x, target)
    promised = rate * (np.sum(gradient.weights**2) + np.sum(gradient.bias**2)) / 2
    return at_most(cost(descend(layers, x, target, rate), x, target), cost(layers, x, target) - promised)


@claim
def gradient_steps_descend_below_two_over_l() -> Iterator[Relation]:
    """With x = 1, and so L = 2, the cost falls at every step for the rates 0.1 and 0.9, and rises for 1.05"""
    x, target, costs = np.ones(1), np.zeros(1), {}
    for rate in (0.1, 0.9, 1.05):
        layers = [Layer(np.ones((1, 1)), np.zeros(1), IDENTITY)]
        costs[rate] = [cost(layers, x, target)]
        for _ in range(8):
            layers = descend(layers, x, target, rate)
            costs[rate].append(cost(layers, x, target))
        yield less(np.diff(costs[rate]) * np.sign(1 - rate), 0)
    lines = {f"η = {rate}": (range(9), trace) for rate, trace in costs.items()}
    plot("Too long a step climbs", lines=lines, x_label="step", y_label="cost")


@claim(p=WIDTH, c=WIDTH, xs=matrix("n", "p"), targets=matrix("n", "c"), w=matrix("c", "p"), b=vector("c"))
def stochastic_gradient_is_unbiased(xs: Array, targets: Array, w: Array, b: Array) -> Relation:
    """The gradient on one uniformly chosen example has the gradient of the average cost as its mean"""
    examples = list(zip(xs, targets, strict=True))
    gradients = [backward([Layer(w, b, TANH)], *example)[0].weights for example in examples]
    of_average = derivative(lambda w: np.mean([cost([Layer(w, b, TANH)], *example) for example in examples]), w)
    return equal(np.mean(gradients, axis=0), of_average)
