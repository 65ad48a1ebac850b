from identities.catalogue import product_modulus as topic
from tests.near_misses import slip

product_modulus_law_near_miss = slip(
    topic.product_modulus_law, "the scale is off by a twentieth", "1 - r * k1(r)", "1 - 1.05 * r * k1(1.05 * r)"
)
product_modulus_density_near_miss = slip(
    topic.product_modulus_density, "the Jacobian is taken at r, and not at s", "r / s * np.exp", "np.exp"
)
product_modulus_cdf_near_miss = slip(topic.product_modulus_cdf, "K₀ stands for K₁", "k1(r)", "k0(r)")
product_modulus_moments_near_miss = slip(
    topic.product_modulus_moments, "√(π/2) is the mean of one factor", "np.pi / 2", "np.sqrt(np.pi / 2)"
)
product_modulus_moments_simulated_near_miss = slip(
    topic.product_modulus_moments_simulated, "π/2 is rounded to 1.6", "np.pi / 2", "1.6"
)
