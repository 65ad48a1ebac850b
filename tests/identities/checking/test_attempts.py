"""No attempt gets a wrong verdict, on a machine with little memory."""

import resource
import sys

import pytest

from identities import StatementError, check, claim, equal, integer, less, real
from identities.checking.claims import judge
from tests.identities.checking import attempts
from tests.practice.measure import statements

RIGHT = {
    "proved": {"proved"},
    "holds": {"holds"},
    "unproved": {"holds", "undecided"},
    "certified": {"certified"},
    "refuted": {"refuted", "certified"},
    "undecided": {"undecided"},
    "error": {"error"},
    "never_green": {"refuted", "certified", "undecided"},
    "never_refuted": {"holds", "proved", "undecided"},
}
SPARE_MEMORY = 2 << 30


@pytest.fixture(autouse=True)
def _little_memory():
    """A `MemoryError` would also leave an input unsettled, so `verdict_of` checks that there was none."""
    if sys.platform != "linux":
        yield
        return
    with open("/proc/self/statm") as sizes:
        in_use = int(sizes.read().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEMORY, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


def verdict_of(statement, seed=0):
    try:
        result = check(statement, seed)
    except StatementError as error:
        return "error", error
    assert "allocate" not in str(result)
    assert "more memory" not in str(result)
    return next((word for word in ("proved", "certified") if result.measures.get(word)), result.verdict), result


@pytest.mark.parametrize("statement", statements(attempts), ids=lambda statement: statement.name)
def test_the_verdict_is_right(statement):
    verdict, result = verdict_of(statement)
    assert verdict in next(right for prefix, right in RIGHT.items() if statement.name.startswith(prefix)), str(result)


def test_nothing_that_rests_on_a_global_float_is_certified():
    assert verdict_of(attempts.refuted_by_a_global_without_a_certificate)[0] == "refuted"


def test_a_loop_that_never_ends_is_stopped_even_if_it_catches_everything(monkeypatch):
    monkeypatch.setattr(judge, "SECONDS_PER_INPUT", 0.2)

    def spin(count):
        for _ in range(2):
            try:
                while count:
                    count += 1
            except BaseException:
                continue
        while True:
            pass

    result = check(claim(n=integer(1, 1))(lambda n: equal(spin(int(n)), 0)), seed=0)
    assert result.verdict == "undecided"
    assert "more time" in str(result)


def test_a_double_is_printed_in_full_where_its_short_decimal_would_satisfy_the_claim():
    result = check(claim(x=real(0.1, 0.1))(lambda x: less(x, 0.10000000000000000001)), seed=0)
    assert result.counterexample == {"x": 0.1}
    assert "x = 0.1000000000000000055511" in str(result)
    assert "x = 0.1\n" in str(check(claim(x=real(0.1, 0.1))(lambda x: less(x, 0)), seed=0))
