"""Genetic linkage

The counts (125, 18, 20, 34) have the chances (½ + θ/4, (1−θ)/4, (1−θ)/4, θ/4), and the θ/4 part of the first is hidden
(Dempster, Laird and Rubin 1977, section 1). The runs go through the same driver as the mixtures.
"""

from collections.abc import Iterator

import numpy as np

from identities import Relation, Scalar, at_most, claim, close, derivative, equal, plot, real
from simulations.models.linkage import fit, hidden_count, log_likelihood, maximise


def step(theta: Scalar) -> Scalar:
    return maximise(hidden_count(theta))


@claim
def linkage_iterates() -> Iterator[Relation]:
    """From θ = ½, EM gives Table 1 of the paper: the iterates to 1e-9, and the ratios of their errors to 5e-5

    The first step is 59/97. Steps 2, 4 and 7 are printed one unit too high in the last place.
    """
    table = [0.608247423, 0.624321051, 0.626488879, 0.626777323, 0.626815632, 0.626820719, 0.626821395, 0.626821484]
    ratios = [0.1465, 0.1346, 0.1330, 0.1328, 0.1328, 0.1328]
    runs = [fit(1 / 2, max_iter=steps, tol=0, accelerate=False) for steps in range(9)]
    iterates = np.array([run.parameters for run in runs])
    errors = iterates - (15 + np.sqrt(53809)) / 394
    yield equal(iterates[1], 59 / 97)
    yield at_most(abs(iterates[1:] - table), 1e-9)
    yield at_most(abs(errors[1:7] / errors[:6] - ratios), 5e-5)
    plot("The trace from θ = ½", lines={"EM": (range(9), runs[-1].trace)}, x_label="step", y_label="log-likelihood")


@claim(theta=real(0, 1, open=True))
def linkage_estimate(theta: Scalar) -> Iterator[Relation]:
    """θ̂ = (15 + √53809)/394, the root in (0, 1) of 197θ² − 15θ − 68, is fixed by the EM step and maximises ℓ"""
    best = (15 + np.sqrt(53809)) / 394
    yield equal(197 * best**2, 15 * best + 68)
    yield equal(step(best), best)
    yield at_most(log_likelihood(theta), log_likelihood(best))


@claim(start=real(0, 1, open=True))
def linkage_is_found_by_the_driver(start: Scalar) -> Iterator[bool | Relation]:
    """From any start, the accelerated driver comes within its tolerance of the maximum"""
    run = fit(float(start), tol=1e-9)
    yield run.converged
    yield close(run.trace[-1], log_likelihood((15 + np.sqrt(53809)) / 394), rtol=0, atol=1e-9)


@claim
def linkage_rate() -> Iterator[Relation]:
    """Convergence is linear, at the rate M′(θ̂) = 1 − observed information / complete information = 0.13278"""
    best = (15 + np.sqrt(53809)) / 394
    observed = -derivative(lambda t: derivative(log_likelihood, t), best)
    complete = (hidden_count(best) + 34) / best**2 + 38 / (1 - best) ** 2
    rate = derivative(step, best)
    yield equal(rate, 1 - observed / complete)
    yield equal(round(rate, 5), 0.13278)
