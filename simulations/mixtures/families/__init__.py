"""Each family's parameters, steps and starts."""
