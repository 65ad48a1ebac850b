import numpy as np

from identities import assume, at_most, claim, erratum, integer, integral, matrix, positive, probabilities, real, vector
from identities.catalogue._probability import expectation, given_row


@erratum("x³ is not convex on all the reals")
@claim(x=vector("n"))
def jensen_finite_near_miss(x):
    return at_most(np.mean(x) ** 3, np.mean(x**3))


@erratum("both factors 1/(b−a) are left out")
@claim(n=integer(1, 4), g=vector("n"), a=real(), b=real())
def jensen_integral_near_miss(g, a, b):
    assume(a < b)
    return at_most(integral(lambda x: np.polyval(g, x), a, b) ** 2, integral(lambda x: np.polyval(g, x) ** 2, a, b))


@erratum("log is concave")
@claim(p=probabilities("n"), x=vector("n", positive()))
def jensen_expectation_near_miss(p, x):
    return at_most(np.log(p @ x), p @ np.log(x))


@erratum("the right side is not conditioned")
@claim(joint=probabilities("g", "n", positive=True), x=matrix("g", "n"))
def jensen_conditional_near_miss(joint, x):
    return at_most(given_row(joint, x) ** 2, expectation(joint, x**2))
