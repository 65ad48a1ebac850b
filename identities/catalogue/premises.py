"""Missing premises

True facts with one premise left out, each refuted at a pinned witness.
"""

import numpy as np

from identities import (
    Array,
    Binomial,
    Relation,
    Scalar,
    assume,
    claim,
    equal,
    erratum,
    example,
    integer,
    matrix,
    probabilities,
    real,
    vector,
)
from identities.catalogue._probability import expectation, variance
from identities.catalogue.agreement import chance_of_agreeing


@erratum("the new point's noise must be uncorrelated with the fit; see bias_variance")
@example(p=[0.5, 0.5], y=[-1, 1], g=[-1, 1])
@claim(p=probabilities("n"), y=vector("n"), g=vector("n"))
def bias_variance_needs_fresh_noise(p: Array, y: Array, g: Array) -> Relation:
    """E(y − ĝ)² = σ² + (E y − E ĝ)² + Var ĝ for any prediction ĝ"""
    return equal(expectation(p, (y - g) ** 2), variance(p, y) + expectation(p, y - g) ** 2 + variance(p, g))


@erratum("σ² must be the noise's variance at this x; see bias_variance")
@example(joint=[[0.25, 0.25], [0.25, 0.25]], noise=[[0, 0], [-2, 2]])
@claim(joint=probabilities("x", "n", positive=True), noise=matrix("x", "n"))
def bias_variance_needs_noise_at_x(joint: Array, noise: Array) -> Relation:
    """With ĝ = f, the error at the first x is the bias squared plus Var ε, taken over all x"""
    p = joint[0] / joint[0].sum()
    return equal(expectation(p, noise[0] ** 2), expectation(p, noise[0]) ** 2 + variance(joint, noise))


@erratum("the bias is f(x) − E ĝ only if E ε = 0, whereas E y − E ĝ needs no such premise; see bias_variance")
@example(p=[0.5, 0.5], noise=[0, 2], f=0, g=0)
@claim(p=probabilities("n"), noise=vector("n"), f=real(), g=real())
def bias_against_f_needs_centred_noise(p: Array, noise: Array, f: Scalar, g: Scalar) -> Relation:
    """For a constant ĝ, E(y − ĝ)² = σ² + (f(x) − ĝ)², whatever the noise's mean"""
    return equal(expectation(p, (f + noise - g) ** 2), variance(p, noise) + (f - g) ** 2)


@erratum("with more than two labels, two wrong answers need not agree; see agreement_rate")
@example(h="0.8", alpha="0.9", labels=3)
@claim(h=real(0, 1), alpha=real(0, 1), labels=integer(2, 10))
def agreement_needs_two_labels(h: Scalar, alpha: Scalar, labels: int) -> Relation:
    """They agree with the chance hα + (1−h)(1−α), for any number of labels"""
    return equal(chance_of_agreeing(h, alpha, labels), h * alpha + (1 - h) * (1 - alpha))


@erratum("74 is only the expected count, so an observed 74 makes 0.9 an estimate; see agreement_rate")
@example(h="0.8", alpha="0.9", n=100)
@claim(h=real(0, 1), alpha=real(0, 1), n=integer(1, 1000))
def agreement_count_is_random(h: Scalar, alpha: Scalar, n: int) -> Relation:
    """The agreements in n cases are sure to be n times the agreement rate"""
    rate = chance_of_agreeing(h, alpha)
    return equal(Binomial(n, rate).pmf(np.rint(n * rate)), 1)


@erratum(
    "they must err independently, or h = 0.8 and g = 0.74 fit every α from 0.54 to 0.94; see agreement_gives_accuracy"
)
@example(joint=[["0.54", "0.26"], [0, "0.2"]])
@claim(joint=probabilities(2, 2))
def agreement_needs_independence(joint: Array) -> Relation:
    """α = (g + h − 1)/(2h − 1) for any joint law of the human's and the AI's being right"""
    h, alpha = joint[0].sum(), joint[:, 0].sum()
    assume(h != 0.5)
    return equal((np.trace(joint) + h - 1) / (2 * h - 1), alpha)
