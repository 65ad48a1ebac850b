from identities import at_most, claim, close, derivative, equal, erratum, exact, real
from identities.catalogue.linkage import TABLE, estimate, step
from simulations.models.linkage import fit, hidden_count, log_likelihood, maximise


@erratum("the other part of the cell is taken as hidden")
@claim
def linkage_iterates_near_miss():
    return at_most(abs(maximise(125 - hidden_count(exact("1/2"))) - exact(TABLE[1])), exact("1e-9"))


@erratum("the whole first cell is taken as hidden")
@claim(theta=real(0, 1, open=True))
def linkage_estimate_near_miss(theta):
    return at_most(log_likelihood(theta), log_likelihood(maximise(exact(125))))


@erratum("the rate is 1 minus the ratio")
@claim
def linkage_rate_near_miss():
    best = estimate()
    complete = (hidden_count(best) + 34) / best**2 + 38 / (1 - best) ** 2
    return equal(derivative(step, best), -derivative(lambda t: derivative(log_likelihood, t), best) / complete)


@erratum("three plain steps are not enough")
@claim(start=real(0, 1, open=True))
def linkage_is_found_by_the_driver_near_miss(start):
    run = fit(float(start), max_iter=3, accelerate=False)
    return close(run.trace[-1], log_likelihood(estimate()), rtol=0, atol=1e-9)
