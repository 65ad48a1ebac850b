"""Anytime-valid tests: they may be looked at after every batch, and stopped at any look.

Each test collects evidence on two questions. Against "the stated value is exactly right" it refutes. Against "the error
is `within` or more" it confirms. `Risks` bounds the chance that either is wrong, and for an error in between nothing
is promised. Samples must be independent and identically distributed.
"""
