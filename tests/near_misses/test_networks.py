import numpy as np

from identities import assume, at_most, claim, derivative, equal, erratum, matrix, positive, vector
from identities.catalogue.networks import ACTIVATIONS, NETWORK, true_delta, true_gradient, two_layers
from simulations.models.network import IDENTITY, Layer, backward, cost, descend, forward


@erratum("the bias is added after the activation")
@claim(**NETWORK)
def network_forward_pass_near_miss(x, w1, b1, w2, b2, f):
    f1, f2 = (ACTIVATIONS[name].value for name in f)
    return equal(forward(two_layers(w1, b1, w2, b2, f), x)[1][-1], f2(w2 @ (f1(w1 @ x) + b1)) + b2)


@erratum("the factor J is left out")
@claim(**NETWORK, target=vector("c"))
def backprop_recursion_near_miss(x, w1, b1, w2, b2, f, target):
    layers = two_layers(w1, b1, w2, b2, f)
    return equal(w2.T @ true_delta(layers, 1, x, target), true_delta(layers, 0, x, target))


@erratum("z stands for a")
@claim(**NETWORK, target=vector("c"))
def backprop_weight_gradient_near_miss(x, w1, b1, w2, b2, f, target):
    layers = two_layers(w1, b1, w2, b2, f)
    guess = np.outer(true_delta(layers, 1, x, target), forward(layers, x)[0][0])
    return equal(guess, true_gradient(layers, 1, "weights", x, target))


@erratum("δ of the next layer stands for this one's")
@claim(**NETWORK, target=vector("c"))
def backprop_bias_gradient_near_miss(x, w1, b1, w2, b2, f, target):
    assume(len(b1) == len(b2))
    layers = two_layers(w1, b1, w2, b2, f)
    return equal(true_delta(layers, 1, x, target), true_gradient(layers, 0, "bias", x, target))


@erratum("a long step can climb")
@claim(x=vector("p"), w=matrix("c", "p"), b=vector("c"), target=vector("c"), rate=positive())
def gradient_step_descends_near_miss(x, w, b, target, rate):
    layers = [Layer(w, b, IDENTITY)]
    return at_most(cost(descend(layers, x, target, rate), x, target), cost(layers, x, target))


@erratum("the cost is summed, not averaged")
@claim(xs=matrix("n", 2), targets=matrix("n", 1), w=matrix(1, 2))
def stochastic_gradient_is_unbiased_near_miss(xs, targets, w):
    examples = list(zip(xs, targets, strict=True))
    of_sum = derivative(lambda w: sum(cost([Layer(w, 0, IDENTITY)], *example) for example in examples), w)
    return equal(
        np.mean([backward([Layer(w, 0, IDENTITY)], *example)[0].weights for example in examples], axis=0), of_sum
    )
