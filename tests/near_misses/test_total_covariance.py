from identities import claim, equal, erratum, matrix, mean_is, probabilities, simulation
from identities.catalogue._probability import covariance, covariance_given_row, expectation, given_row, variance
from identities.catalogue.total_covariance import coin_plus_noise


@erratum("the part between groups is left out")
@claim(joint=probabilities("z", "n"), x=matrix("z", "n"), y=matrix("z", "n"))
def total_covariance_near_miss(joint, x, y):
    return equal(covariance(joint, x, y), expectation(joint, covariance_given_row(joint, x, y)))


@erratum("minus for plus")
@claim(joint=probabilities("z", "n"), x=matrix("z", "n"))
def total_variance_near_miss(joint, x):
    within = expectation(joint, covariance_given_row(joint, x, x))
    return equal(variance(joint, x), within - variance(joint, given_row(joint, x)))


@erratum("the noise's variance of 1/12 is left out")
@simulation
def total_variance_simulated_near_miss(rng, size):
    return mean_is((coin_plus_noise(rng, size)[0] - 0.5) ** 2, 1 / 4, within=0.002, bounds=(0, 1))
