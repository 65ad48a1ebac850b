from identities.catalogue import approximations as topic
from tests.near_misses import slip

poisson_le_cam_near_miss = slip(topic.poisson_le_cam, "the constant 1 cannot be lowered", "n * p**2", "0.99 * n * p**2")
poisson_le_cam_simulated_near_miss = slip(
    topic.poisson_le_cam_simulated, "the bound is halved", "n * p**2", "n * p**2 / 2"
)
poisson_barbour_hall_upper_near_miss = slip(
    topic.poisson_barbour_hall_upper,
    "λ/(1 + λ) stands for 1 − exp(−λ)",
    "p * -np.expm1(-n * p)",
    "p * n * p / (1 + n * p)",
)
poisson_barbour_hall_upper_simulated_near_miss = slip(
    topic.poisson_barbour_hall_upper_simulated,
    "the constant is that of the limit for small p",
    "p * -np.expm1(-n * p)",
    "0.242 * p",
)
poisson_barbour_hall_lower_near_miss = slip(topic.poisson_barbour_hall_lower, "1/4 stands for 1/32", "/ 32", "/ 4")
poisson_barbour_hall_lower_simulated_near_miss = slip(
    topic.poisson_barbour_hall_lower_simulated, "1/3 stands for 1/32", "/ 32", "/ 3"
)
normal_berry_esseen_near_miss = slip(
    topic.normal_berry_esseen, "c = 0.4 is too small", "(np.sqrt(10) + 3) / (6 * np.sqrt(2 * np.pi))", "0.4"
)
normal_berry_esseen_simulated_near_miss = slip(
    topic.normal_berry_esseen_simulated, "the constant is halved", "0.41", "0.205"
)
normal_fair_coin_near_miss = slip(
    topic.normal_fair_coin, "the constant cannot be lowered", "less(distance, bound)", "less(distance, 0.99 * bound)"
)
normal_fair_coin_simulated_near_miss = slip(
    topic.normal_fair_coin_simulated, "the bound is that for twice as many tosses", "2 * np.pi * n", "4 * np.pi * n"
)
normal_continuity_correction_near_miss = slip(topic.normal_continuity_correction, "0.12 is too small", "0.140", "0.12")
normal_continuity_correction_simulated_near_miss = slip(
    topic.normal_continuity_correction_simulated, "0.13 is too small", "0.140", "0.13"
)
normal_uspensky_near_miss = slip(
    topic.normal_uspensky,
    "the term for the skew is left out",
    "skewed_normal_cdf(b + 1 / 2, n, p) - ",
    "ndtr((b + 1 / 2 - n * p) / np.sqrt(variance)) - ",
)
normal_uspensky_simulated_near_miss = slip(
    topic.normal_uspensky_simulated, "the window is off by half a count", "39.5", "40"
)
