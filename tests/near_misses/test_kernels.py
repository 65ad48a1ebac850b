import numpy as np

import simulations
from identities import claim, close, erratum, integer
from identities.catalogue._fitting import fit_counts, floats
from identities.catalogue._mixture import MODEL, em_step, responsibilities
from identities.catalogue.kernels import GAUSSIAN, gaussian_start, never_falls, repeated


@erratum("the weights are left out of the responsibilities")
@claim(**MODEL)
def multinomial_e_step_is_exact_near_miss(x, weights, phi):
    rows = repeated(x, 4)
    return close(
        fit_counts(rows, weights, phi, 0).predict_proba(rows[: len(x)]),
        responsibilities(x, 1, phi),
        rtol=1e-9,
        atol=1e-9,
    )


@erratum("the prior is left out")
@claim(**MODEL)
def multinomial_m_step_is_exact_near_miss(x, weights, phi):
    return close(
        fit_counts(repeated(x, 4), weights, phi, 1, alpha=1).probabilities_,
        em_step(x, weights, phi)[1],
        rtol=1e-9,
        atol=1e-9,
    )


@erratum("the trace does not stay level")
@claim(**MODEL)
def em_monotone_in_the_kernel_near_miss(x, weights, phi):
    return never_falls(fit_counts(repeated(x, 4), weights, phi, 5).trace_[::-1])


@erratum("the largest term stands for the sum")
@claim(**GAUSSIAN)
def gaussian_e_step_is_exact_near_miss(kind, x, means, odds, roots, copies):
    x, log_joint, model = gaussian_start(kind, x, means, odds, roots)
    model.set_params(max_iter=0).fit(repeated(x, copies))
    return close(model.score_samples(floats(x)), log_joint.max(axis=1), rtol=1e-9)


@erratum("a step moves the means")
@claim(**GAUSSIAN)
def gaussian_m_step_is_exact_near_miss(kind, x, means, odds, roots, copies):
    x, _, model = gaussian_start(kind, x, means, odds, roots)
    return close(model.set_params(max_iter=1).fit(repeated(x, copies)).means_, means, rtol=1e-7, atol=1e-7)


@erratum("the trace does not stay level")
@claim(seed=integer(0, 2**32 - 1))
def gaussian_objective_never_falls_near_miss(seed):
    x = np.random.default_rng(int(seed)).normal(size=(50, 1))
    return never_falls(
        simulations.GaussianMixture(2, means_init=x[:2], tol=0, max_iter=5, random_state=0).fit(x).trace_[::-1]
    )
