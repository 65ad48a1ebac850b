import numpy as np

from identities import claim, derivative, equal, erratum, positive, real


@erratum("z does not stay in the derivative")
@claim(y=positive(), z=positive(), n=real())
def log_power_derivative_near_miss(y, z, n):
    return equal(derivative(lambda y: np.log(z * y**n), y), z * n / y)
