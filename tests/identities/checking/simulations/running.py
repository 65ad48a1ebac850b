"""Checks a plain function as a simulation."""

from identities import check, simulation


def run(function, **domains):
    return check(simulation(**domains)(function), seed=0)
