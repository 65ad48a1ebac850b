"""Exact arithmetic behind NumPy's interface: every result is a rational, or carries a proven bound on its error."""
