from identities.catalogue import errata as topic
from tests.near_misses import slip

log_power_derivative_near_miss = slip(
    topic.log_power_derivative, "z does not stay in the derivative", "n / y", "z * n / y"
)
