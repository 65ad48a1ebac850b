import numpy as np

from identities import at_most, claim, equal, erratum, greater, vector
from identities.catalogue.least_squares import TALL, left_inverse


@erratum("the projections on the single columns do not add up to p")
@claim(**TALL, b=vector("n"))
def least_squares_decomposition_near_miss(a, b):
    left_inverse(a)
    return equal(a.T @ (b - a @ (b @ a / np.sum(a**2, axis=0))), 0)


@erratum("x̂ does not minimise the absolute residuals")
@claim(**TALL, b=vector("n"), x=vector("m"))
def least_squares_minimises_near_miss(a, b, x):
    return at_most(np.sum(abs(b - a @ left_inverse(a) @ b)), np.sum(abs(b - a @ x)))


@erratum("AAᵀ is singular")
@claim(**TALL)
def least_squares_no_exact_solution_near_miss(a):
    left_inverse(a)
    return greater(np.linalg.det(a @ a.T), 0)


@erratum("AAᵀ is no projection")
@claim(**TALL)
def fundamental_subspaces_near_miss(a):
    return equal(a @ a.T, a @ left_inverse(a))
