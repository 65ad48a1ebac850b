"""Feed-forward networks and backpropagation

a₀ = x, zₖ = Wₖaₖ₋₁ + bₖ, aₖ = fₖ(zₖ) and y = aᵣ. The cost is C = ½‖y − target‖², δₖ = ∂C/∂zₖ, and Jₖ is the Jacobian
of fₖ at zₖ. Each fact checks the code in `simulations.models.network`.
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from identities import at_most, claim, derivative, equal, integer, matrix, positive, vector
from simulations.models.network import IDENTITY, SQUARE, TANH, Layer, backward, cost, descend, forward

ACTIVATIONS = {"identity": IDENTITY, "square": SQUARE, "tanh": TANH}
WIDTH = integer(1, 4)
NETWORK = {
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


def two_layers(w1: Any, b1: Any, w2: Any, b2: Any, f: tuple[str, str]) -> list[Layer]:
    return [Layer(w1, b1, ACTIVATIONS[f[0]]), Layer(w2, b2, ACTIVATIONS[f[1]])]


def true_delta(layers: list[Layer], k: int, x: Any, target: Any) -> Any:
    """∂C/∂z of layer k, counted from 0, by differentiating the rest of the network."""
    return derivative(lambda z: cost(layers[k + 1 :], layers[k].activation.value(z), target), forward(layers, x)[0][k])


def true_gradient(layers: list[Layer], k: int, part: str, x: Any, target: Any) -> Any:
    """∂C by the "weights" or the "bias" of layer k."""

    def with_part(value: Any) -> Any:
        return cost([*layers[:k], layers[k]._replace(**{part: value}), *layers[k + 1 :]], x, target)

    return derivative(with_part, getattr(layers[k], part))


@claim(**NETWORK)
def network_forward_pass(x: Any, w1: Any, b1: Any, w2: Any, b2: Any, f: Any, p: Any, h: Any, c: Any) -> Any:
    """With Wₖ of shape hₖ × hₖ₋₁, the recursion maps ℝᵖ to ℝᶜ and equals the nested formula, entry by entry"""
    f1, f2 = (ACTIVATIONS[name].value for name in f)
    hidden = [f1(sum(w1[j, i] * x[i] for i in range(p)) + b1[j]) for j in range(h)]
    nested = [f2(sum(w2[k, j] * hidden[j] for j in range(h)) + b2[k]) for k in range(c)]
    return equal(forward(two_layers(w1, b1, w2, b2, f), x)[1][-1], nested)


@claim(**NETWORK, target=vector("c"))
def backprop_recursion(x: Any, w1: Any, b1: Any, w2: Any, b2: Any, f: Any, target: Any) -> Any:
    """δᵣ = Jᵣᵀ ∇C(y), and δₖ₋₁ = Jₖ₋₁ᵀ Wₖᵀ δₖ"""
    layers = two_layers(w1, b1, w2, b2, f)
    return [equal(g.delta, true_delta(layers, k, x, target)) for k, g in enumerate(backward(layers, x, target))]


@claim(**NETWORK, target=vector("c"))
def backprop_weight_gradient(x: Any, w1: Any, b1: Any, w2: Any, b2: Any, f: Any, target: Any) -> Any:
    """∂C/∂Wₖ = δₖ aₖ₋₁ᵀ, of shape hₖ × hₖ₋₁"""
    layers = two_layers(w1, b1, w2, b2, f)
    for k, gradient in enumerate(backward(layers, x, target)):
        yield gradient.weights.shape == layers[k].weights.shape
        yield equal(gradient.weights.ravel(), true_gradient(layers, k, "weights", x, target).ravel())


@claim(**NETWORK, target=vector("c"))
def backprop_bias_gradient(x: Any, w1: Any, b1: Any, w2: Any, b2: Any, f: Any, target: Any) -> Any:
    """∂C/∂bₖ = δₖ"""
    layers = two_layers(w1, b1, w2, b2, f)
    for k, gradient in enumerate(backward(layers, x, target)):
        yield equal(gradient.bias, true_gradient(layers, k, "bias", x, target))


@claim(x=vector("p"), w=matrix("c", "p"), b=vector("c"), target=vector("c"), share=positive(1))
def gradient_step_descends(x: Any, w: Any, b: Any, target: Any, share: Any) -> Any:
    """If ∇C is L-Lipschitz and 0 < η ≤ 1/L, then C(θ − η∇C) ≤ C(θ) − η‖∇C‖²/2

    For one linear layer L = ‖x‖² + 1.
    """
    layers, rate = [Layer(w, b, IDENTITY)], share / (x @ x + 1)
    (gradient,) = backward(layers, x, target)
    promised = rate * (np.sum(gradient.weights**2) + np.sum(gradient.bias**2)) / 2
    return at_most(cost(descend(layers, x, target, rate), x, target), cost(layers, x, target) - promised)


@claim(p=WIDTH, c=WIDTH, xs=matrix("n", "p"), targets=matrix("n", "c"), w=matrix("c", "p"), b=vector("c"))
def stochastic_gradient_is_unbiased(xs: Any, targets: Any, w: Any, b: Any) -> Any:
    """The gradient on one uniformly chosen example has the gradient of the average cost as its mean"""
    examples = list(zip(xs, targets, strict=True))
    gradients = [backward([Layer(w, b, TANH)], *example)[0].weights for example in examples]
    of_average = derivative(lambda w: np.mean([cost([Layer(w, b, TANH)], *example) for example in examples]), w)
    return equal(np.mean(gradients, axis=0), of_average)
