"""What Hypothesis's settings and profiles decide for a statement."""

from dataclasses import dataclass
from pathlib import Path

import hypothesis
from hypothesis.database import DirectoryBasedExampleDatabase, ExampleDatabase

from identities.private.conjecture import databases_chosen
from identities.statements import Statement, as_seed

_DERANDOMIZED_SEED = 0


@dataclass(frozen=True)
class Configuration:
    statement: Statement

    @property
    def _settings(self) -> hypothesis.settings:
        return self.statement.settings or hypothesis.settings()

    @property
    def max_examples(self) -> int:
        return self._settings.max_examples

    @property
    def fixed_seed(self) -> int | None:
        """The seed for a run that is given none."""
        if self.statement.seed is not None:
            return as_seed(self.statement.seed)
        is_derandomized = self._settings.derandomize and None in databases_chosen(self._settings)
        return _DERANDOMIZED_SEED if is_derandomized else None

    def database(self, default: Path) -> ExampleDatabase | None:
        if self.fixed_seed is not None:
            return None
        chosen = databases_chosen(self._settings)
        return chosen[0] if chosen else DirectoryBasedExampleDatabase(default)
