from identities import claim, equal, erratum, probabilities, vector
from identities.catalogue._probability import expectation, variance
from identities.catalogue.bias_variance import uncorrelated_with


@erratum("the bias is not squared")
@claim(p=probabilities("n"), y=vector("n"), g=vector("n"))
def bias_variance_near_miss(p, y, g):
    g = uncorrelated_with(p, y, g)
    return equal(expectation(p, (y - g) ** 2), variance(p, y) + expectation(p, y - g) + variance(p, g))
