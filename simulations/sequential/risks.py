"""The two chances of a wrong verdict."""

from typing import NamedTuple


class Risks(NamedTuple):
    false_alarm: float
    """The most chance of refuting a statement that is exactly true."""
    miss: float
    """The most chance of confirming one whose error is `within` or more."""

    def shared_among(self, tests: float) -> "Risks":
        """The risks for each of several tests that must all pass.

        They need not share `miss`: a false statement passes only if its one false part is confirmed.
        """
        return Risks(self.false_alarm / tests, self.miss)


DEFAULT_RISKS = Risks(false_alarm=1e-9, miss=1e-6)

LEANING_RISK = 0.02
"""About how often a true statement looks wrong enough to be worth more samples."""
