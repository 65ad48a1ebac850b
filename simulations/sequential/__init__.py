"""Anytime-valid tests: they may be looked at after every batch, and stopped at any look.

Each test collects evidence on two questions. Against "the stated value is exactly right" it refutes, wrongly with
chance at most `alpha`. Against "the error is `within` or more" it confirms, wrongly with chance at most `beta`.
For an error in between nothing is promised. Samples must be independent and identically distributed.
"""

ALPHA = 1e-9
BETA = 1e-6
