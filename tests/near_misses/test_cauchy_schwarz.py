import numpy as np

from identities import (
    assume,
    at_most,
    claim,
    equal,
    erratum,
    integer,
    integral,
    matrix,
    probabilities,
    real,
    symmetric,
    vector,
)
from identities.catalogue._probability import covariance, expectation, variance
from identities.catalogue.cauchy_schwarz import COMPLEX, squared_modulus


@erratum("the max norm does not belong to the inner product")
@claim(u=vector("n"), v=vector("n"))
def cauchy_schwarz_inner_product_near_miss(u, v):
    return at_most(abs(u @ v), np.max(abs(u)) * np.max(abs(v)))


@erratum("the moduli are taken after summing")
@claim(u=vector("n", COMPLEX), v=vector("n", COMPLEX))
def cauchy_schwarz_complex_sums_near_miss(u, v):
    return at_most(squared_modulus(u @ v.conj()), abs(u @ u) * abs(v @ v))


@erratum("one integral of the product stands on the right")
@claim(n=integer(1, 2), f=vector("n"), g=vector("n"), a=real(), b=real())
def cauchy_schwarz_integrals_near_miss(f, g, a, b):
    assume(a < b)
    product = np.convolve(f, g)
    return at_most(
        integral(lambda x: np.polyval(product, x), a, b) ** 2, integral(lambda x: np.polyval(product, x) ** 2, a, b)
    )


@erratum("the squares stand outside the expectations")
@claim(p=probabilities("n"), x=vector("n"), y=vector("n"))
def cauchy_schwarz_expectations_near_miss(p, x, y):
    return at_most(expectation(p, x * y) ** 2, (p @ x) ** 2 * (p @ y) ** 2)


@erratum("the covariance is not squared")
@claim(p=probabilities("n"), x=vector("n"), y=vector("n"))
def cauchy_schwarz_covariance_near_miss(p, x, y):
    return at_most(abs(covariance(p, x, y)), variance(p, x) * variance(p, y))


@erratum("ρ is only symmetric")
@claim(rho=symmetric("n"), f=matrix("n", "n"), g=matrix("n", "n"))
def cauchy_schwarz_positive_functional_near_miss(rho, f, g):
    return at_most(np.trace(rho @ g.T @ f) ** 2, np.trace(rho @ f.T @ f) * np.trace(rho @ g.T @ g))


@erratum("c may be negative")
@claim(u=vector("n"), c=real())
def cauchy_schwarz_equality_near_miss(u, c):
    return equal(u @ (c * u), np.linalg.norm(u) * np.linalg.norm(c * u))
