"""One picture of the fact itself for each main topic, drawn on the page beside one of its entries."""

import numpy as np
from scipy.special import k0

from identities import Array, Beta, Binomial, Normal, Poisson, plot

_POINTS = 100


def chord_over_curve() -> None:
    x, ends = np.linspace(-1.5, 1.5, _POINTS), np.array([-1.2, 1.2])
    lines = {"φ = exp": (x, np.exp(x)), "chord": (ends, np.exp(ends))}
    points = {"E φ(X)": ([0], [np.exp(ends).mean()]), "φ(E X)": ([0], [1])}
    plot("A chord lies above a convex curve", lines=lines, points=points, x_label="x")


def inside_the_cone(u: Array, v: Array) -> None:
    lengths = np.linalg.norm(u, axis=1) * np.linalg.norm(v, axis=1)
    reach = np.array([1, 0, 1]) * lengths.max()
    plot(
        "In two dimensions, u·v stays between ±‖u‖‖v‖",
        lines={"±‖u‖‖v‖": (reach, reach * [1, 0, -1])},
        points={"random pairs": (lengths, np.sum(u * v, axis=1))},
        x_label="‖u‖‖v‖",
        y_label="u·v",
    )


def two_groups(x: Array, y: Array, z: Array) -> None:
    points = {f"Z = {value}": (x[z == value], y[z == value]) for value in (0, 1)}
    plot("No covariance within a group: all of it lies between them", points=points, x_label="X", y_label="Y")


def binomial_and_approximations() -> None:
    law, k, x = Binomial(20, 0.2), np.arange(13), np.linspace(0, 12, _POINTS)
    plot(
        "Bin(20, 0.2) against its approximations",
        lines={"normal": (x, Normal(law.mean, np.sqrt(law.variance)).pdf(x))},
        points={"binomial": (k, law.pmf(k)), "Poisson": (k, Poisson(law.mean).pmf(k))},
        x_label="successes",
        y_label="probability",
    )


def beta_densities() -> None:
    p = np.linspace(0, 0.6, _POINTS)
    lines = {f"Beta({a}, {b})": (p, Beta(a, b).pdf(p)) for a, b in ((20, 80), (2, 8))}
    plot("The same mean, from ten times the evidence", lines=lines, x_label="p", y_label="density")


def agreement_against_accuracy() -> None:
    alpha = np.array([0, 1])
    lines = {f"h = {h}": (alpha, h * alpha + (1 - h) * (1 - alpha)) for h in (1, 0.8, 0.5)}
    plot("The worse the human, the less agreement says", lines=lines, x_label="accuracy α", y_label="agreement")


def fitted_and_observed(observed: Array, fitted: Array) -> None:
    rows = np.arange(len(observed))
    plot("b, and its projection p", lines={"p": (rows, fitted)}, points={"b": (rows, observed)}, x_label="row")


def error_against_shrinkage() -> None:
    c = np.linspace(0, 1.5, _POINTS)
    lines = {"their sum": (c, (1 - c) ** 2 + c**2 / 4), "bias²": (c, (1 - c) ** 2), "variance": (c, c**2 / 4)}
    plot("Predicting c times the mean of four draws: some bias pays", lines=lines, x_label="c")


def modulus_density(draws: Array) -> None:
    edges, r = np.linspace(0, 6, 25), np.linspace(0.01, 6, _POINTS)
    heights = np.histogram(draws, edges)[0] / (len(draws) * np.diff(edges))
    points = {"draws": ((edges[1:] + edges[:-1]) / 2, heights)}
    plot("The density of R", lines={"r K₀(r)": (r, r * k0(r))}, points=points, x_label="r")


def mixture_of_two_types() -> None:
    k = np.arange(11)
    parts = {"type 1": 0.4 * Binomial(10, 0.2).pmf(k), "type 2": 0.6 * Binomial(10, 0.7).pmf(k)}
    plot(
        "Two types of customer make two humps",
        lines={"mixture": (k, sum(parts.values()))},
        points={name: (k, part) for name, part in parts.items()},
        x_label="purchases of product 1, out of 10",
        y_label="probability",
    )


def count_against_normal() -> None:
    law, k, x = Binomial(10, 0.05), np.arange(5), np.linspace(-2, 4, _POINTS)
    plot(
        "A normal law spills into negative purchases",
        lines={"normal": (x, Normal(law.mean, np.sqrt(law.variance)).pdf(x))},
        points={"count": (k, law.pmf(k))},
        x_label="purchases of Pepsi",
    )
