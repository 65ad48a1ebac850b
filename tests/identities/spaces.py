"""Spaces of inputs for the unit tests, with every kind of domain and range."""

from random import Random

from hypothesis import settings, strategies as st

from identities import (
    claim,
    complex_number,
    integer,
    matrix,
    positive,
    positive_definite,
    probabilities,
    real,
    symmetric,
    vector,
)
from identities.arithmetic.evaluation import outside_claims
from identities.domains.cells import Regime
from identities.domains.drawing import draw
from identities.domains.space import Space
from identities.domains.values import admit, values_at

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def space_of(**domains):
    return Space(claim(**domains)(eval(f"lambda {', '.join(domains)}: True")))


_ENDS = st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True).map(sorted)
_REALS = _ENDS.map(lambda ends: real(*ends)) | st.sampled_from([real(), positive(), real(0, 1, open=True)])
_INTEGERS = st.lists(st.integers(-(10**20), 10**20), min_size=2, max_size=2).map(lambda ends: integer(*sorted(ends)))
_SCALARS = _REALS | _INTEGERS | st.just(integer(0, "n"))
_DOMAINS = st.one_of(
    _SCALARS,
    _REALS.map(complex_number),
    _SCALARS.map(lambda of: vector("n", of)),
    _SCALARS.map(lambda of: matrix(2, "n", of)),
    st.sampled_from([symmetric("n"), positive_definite("n"), vector(2, probabilities("n", positive=True))]),
    st.just(probabilities("n", 2, axis=0)),
)

RANDOMS = st.integers(0, 2**32).map(Random)
SPACES = st.builds(lambda a, b: space_of(n=integer(1, 4), a=a, b=b), _DOMAINS, _DOMAINS)
POINTS = st.builds(lambda space, *rest: (space, draw(space, *rest)), SPACES, RANDOMS, st.sampled_from(Regime))
"""A space, and a point drawn from it."""


def assert_inside(space, point):
    """The point's boxes fit their cells, and its values pass the check that a pinned example gets."""
    for name, box in point.items():
        cell, shape = space.layout(name, point)
        assert box.shape == shape
        assert all(cell.lo <= x <= cell.hi and type(x) is type(cell.lo) for x in box.flat)
    assert outside_claims(admit, space, values_at(space, point)).keys() == set(space.arguments)
