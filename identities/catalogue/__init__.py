"""Facts that run. Check them with `pytest --pyargs identities.catalogue`.

A random variable is a vector of values with `probabilities` as its law, and to condition is to pick a row of a joint
table. `∣` reads "given".
"""

TOPICS = (
    "jensen",
    "cauchy_schwarz",
    "total_covariance",
    "binomial",
    "approximations",
    "beta",
    "agreement",
    "least_squares",
    "bias_variance",
    "search",
    "product_modulus",
    "networks",
    "em",
    "linkage",
    "multinomial_mixture",
    "segmentation",
    "kernels",
    "errata",
    "premises",
)
"""The modules, in reading order."""
