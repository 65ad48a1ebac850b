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
    Domain,
    Relation,
    Scalar,
    at_most,
    claim,
    derivative,
    equal,
    integer,
    matrix,
    positive,
    vector,
)
from simulations.models.network import IDENTITY, SQUARE, TANH, Layer, backward, cost, descend, forward

ACTIVATIONS = {"identity": IDENTITY, "square": SQUARE, "tanh": TANH}
WIDTH = integer(1, 4)
NETWORK: dict[str, Domain | st.SearchStrategy[object]] = {
    "p": WIDTH,
    "h": WIDTH,
    "c": WIDTH,
    "x": vector("p"),
    "w1": matrix("h", "p"),
    "b1": vector("h"),
    "w2": matrix("c", "h"),
    "b2": vector("c"),
    "f": st.tuples(*[st.sampled_from(list(ACTIVATIONS))] * 2),
}
"""Two layers, of widths h and c."""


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


@claim(**NETWORK)
def network_forward_pass(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], p: int, h: int, c: int
) -> Relation:
    """With Wₖ of shape hₖ × hₖ₋₁, the recursion maps ℝᵖ to ℝᶜ and equals the nested formula, entry by entry"""
    f1, f2 = (ACTIVATIONS[name].value for name in f)
    hidden = [f1(sum(w1[j, i] * x[i] for i in range(p)) + b1[j]) for j in range(h)]
    nested = [f2(sum(w2[k, j] * hidden[j] for j in range(h)) + b2[k]) for k in range(c)]
    return equal(forward(two_layers(w1, b1, w2, b2, f), x)[1][-1], nested)


@claim(**NETWORK, target=vector("c"))
def backprop_recursion(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], target: Array
) -> list[Relation]:
    """δᵣ = Jᵣᵀ ∇C(y), and δₖ₋₁ = Jₖ₋₁ᵀ Wₖᵀ δₖ"""
    layers = two_layers(w1, b1, w2, b2, f)
    return [equal(g.delta, true_delta(layers, k, x, target)) for k, g in enumerate(backward(layers, x, target))]


@claim(**NETWORK, target=vector("c"))
def backprop_weight_gradient(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], target: Array
) -> Iterator[Relation | bool]:
    """∂C/∂Wₖ = δₖ aₖ₋₁ᵀ, of shape hₖ × hₖ₋₁"""
    layers = two_layers(w1, b1, w2, b2, f)
    for k, gradient in enumerate(backward(layers, x, target)):
        yield gradient.weights.shape == layers[k].weights.shape
        yield equal(gradient.weights.ravel(), true_gradient(layers, k, "weights", x, target).ravel())


@claim(**NETWORK, target=vector("c"))
def backprop_bias_gradient(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str], target: Array
) -> Iterator[Relation]:
    """∂C/∂bₖ = δₖ"""
    layers = two_layers(w1, b1, w2, b2, f)
    for k, gradient in enumerate(backward(layers, x, target)):
        yield equal(gradient.bias, true_gradient(layers, k, "bias", x, target))


@claim(x=vector("p"), w=matrix("c", "p"), b=vector("c"), target=vector("c"), share=positive(1))
def gradient_step_descends(x: Array, w: Array, b: Array, target: Array, share: Scalar) -> Relation:
    """If ∇C is L-Lipschitz and 0 < η ≤ 1/L, then C(θ − η∇C) ≤ C(θ) − η‖∇C‖²/2

    For one linear layer L = ‖x‖² + 1.
    """
    layers, rate = [Layer(w, b, IDENTITY)], share / (x @ x + 1)
    (gradient,) = backward(layers, x, target)
    promised = rate * (np.sum(gradient.weights**2) + np.sum(gradient.bias**2)) / 2
    return at_most(cost(descend(layers, x, target, rate), x, target), cost(layers, x, target) - promised)


@claim(p=WIDTH, c=WIDTH, xs=matrix("n", "p"), targets=matrix("n", "c"), w=matrix("c", "p"), b=vector("c"))
def stochastic_gradient_is_unbiased(xs: Array, targets: Array, w: Array, b: Array) -> Relation:
    """The gradient on one uniformly chosen example has the gradient of the average cost as its mean"""
    examples = list(zip(xs, targets, strict=True))
    gradients = [backward([Layer(w, b, TANH)], *example)[0].weights for example in examples]
    of_average = derivative(lambda w: np.mean([cost([Layer(w, b, TANH)], *example) for example in examples]), w)
    return equal(np.mean(gradients, axis=0), of_average)
