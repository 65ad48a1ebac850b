"""EM for Gaussian and multinomial mixtures."""
