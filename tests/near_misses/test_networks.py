from identities.catalogue import networks as topic
from tests.near_misses import slip

network_forward_pass_near_miss = slip(
    topic.network_forward_pass,
    "the bias is added after the activation",
    "for i in range(p)) + b1[j])",
    "for i in range(p))) + b1[j]",
)
backprop_recursion_near_miss = slip(
    topic.backprop_recursion, "the factor J is left out", "jacobians[0].T @ w2.T", "w2.T"
)
backprop_weight_gradient_near_miss = slip(
    topic.backprop_weight_gradient,
    "z stands for a",
    "_, outputs = forward(layers, x)",
    "outputs = [x, *forward(layers, x)[0]]",
)
backprop_bias_gradient_near_miss = slip(
    topic.backprop_bias_gradient,
    "δ of the last layer stands for each one's",
    "gradient.bias, gradient.delta",
    "gradient.bias[0], backward(layers, x, target)[-1].delta[0]",
)
gradient_step_descends_near_miss = slip(
    topic.gradient_step_descends, "the bias is not counted in L", "(x @ x + 1)", "max(x @ x, 1)"
)
gradient_steps_descend_below_two_over_l_near_miss = slip(
    topic.gradient_steps_descend_below_two_over_l,
    "the limit is 2/L, and not 1/L",
    "np.sign(1 - rate)",
    "np.sign(1 / 2 - rate)",
)
stochastic_gradient_is_unbiased_near_miss = slip(
    topic.stochastic_gradient_is_unbiased, "the cost is summed, and not averaged", "np.mean([cost(", "np.sum([cost("
)
