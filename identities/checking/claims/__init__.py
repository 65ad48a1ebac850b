"""Checking a claim: the order of its inputs, the judge of each one, and the verdict."""
