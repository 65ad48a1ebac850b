"""MCMC kernels and multivariate samplers, each with the bugs that people make in them. A bug of None is right."""

import numpy as np

CORRELATION = 0.8
COVARIANCE = np.array([[1, 0.6, 0.2], [0.6, 2, -0.5], [0.2, -0.5, 0.5]])


def bivariate_normal(rng, size):
    return rng.multivariate_normal([0, 0], [[1, CORRELATION], [CORRELATION, 1]], size)


GIBBS_BUGS = ["stale value", "variance for deviation", "wrong sign"]


def gibbs(rng, state, bug):
    """One sweep for the bivariate normal. The first and the last bug keep both margins right."""
    x, y = state.T
    std = (1 - CORRELATION**2) ** (1 if bug == "variance for deviation" else 0.5)
    new_x = rng.normal(CORRELATION * y, std)
    given = {"stale value": x, "wrong sign": -new_x}.get(bug, new_x)
    return np.c_[new_x, rng.normal(CORRELATION * given, std)]


MALA_BUGS = ["no correction", "symmetric ratio", "swapped ratio", "half the noise"]


def mala(rng, state, bug, step=0.25):
    """One step for the bivariate normal."""
    precision = np.linalg.inv([[1, CORRELATION], [CORRELATION, 1]])

    def log_density(x):
        return -np.einsum("ni,ij,nj->n", x, precision, x) / 2

    def drifted(x):
        return x - step * x @ precision

    def log_proposal(to, start):
        return -np.sum((to - drifted(start)) ** 2, axis=1) / (4 * step)

    proposal = drifted(state) + np.sqrt(step if bug == "half the noise" else 2 * step) * rng.normal(size=state.shape)
    hastings = log_proposal(state, proposal) - log_proposal(proposal, state)
    log_ratio = log_density(proposal) - log_density(state)
    log_ratio += {"symmetric ratio": 0, "swapped ratio": -hastings, "no correction": np.inf}.get(bug, hastings)
    return np.where((np.log(rng.random(len(state))) < log_ratio)[:, None], proposal, state)


STUDENT_BUGS = ["transposed factor", "a scale for each element", "no correlation"]


def multivariate_student(rng, size, bug, freedom=2):
    """The last two bugs keep every margin right."""
    factor = np.linalg.cholesky(np.diag(np.diag(COVARIANCE)) if bug == "no correlation" else COVARIANCE)
    normal = rng.normal(size=(size, 3)) @ (factor if bug == "transposed factor" else factor.T)
    return normal / np.sqrt(rng.chisquare(freedom, (size, 3 if bug == "a scale for each element" else 1)) / freedom)
