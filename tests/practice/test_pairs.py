"""Sound floating-point code holds and unstable code is refuted, with no tolerance given."""

import pytest

from identities import check
from tests.practice.later_pairs import HELD_OUT
from tests.practice.pairs import DEVELOPED_ON


@pytest.mark.parametrize("pair", DEVELOPED_ON + HELD_OUT, ids=lambda pair: pair.name)
def test_the_pair_is_told_apart(pair):
    if not pair.can_run:
        pytest.skip("It needs JAX, from the bench extra.")
    sound, unstable = (check(pair.statement(code), seed=0) for code in (pair.sound, pair.unstable))
    assert sound.verdict == "holds", str(sound)
    assert unstable.verdict == "refuted", str(unstable)
