"""Counterexamples kept between runs, in Hypothesis's example database."""

import ast
import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hypothesis.database import DirectoryBasedExampleDatabase

from identities.arithmetic.evaluation import evaluation
from identities.domains.constructors import Drawn
from identities.domains.space import Space
from identities.reports.notation import source

FORMAT = 1


class SavedFailure:
    """The last counterexample of one test: `{"format": 1, "seed": 7, "arguments": {"x": "0.5"}}`."""

    def __init__(self, folder: Path, test: str) -> None:
        self._database, self._key = DirectoryBasedExampleDatabase(folder), f"identities:{test}".encode()

    def load(self, space: Space) -> list[tuple[int, dict[str, Any]]]:
        """The seed and values of each entry. One that no longer fits the statement is passed over."""
        entries = []
        for data in sorted(self._database.fetch(self._key)):
            with contextlib.suppress(ValueError, LookupError, TypeError, SyntaxError), evaluation():
                record = json.loads(data)
                values = {name: _read(text, space.domains[name]) for name, text in record["arguments"].items()}
                space.admit(values)
                entries.append((record["seed"], values))
        return entries

    def save(self, seed: int, arguments: Mapping[str, str]) -> None:
        self.clear()
        self._database.save(self._key, json.dumps({"format": FORMAT, "seed": seed, "arguments": arguments}).encode())

    def clear(self) -> None:
        for data in list(self._database.fetch(self._key)):
            self._database.delete(self._key, data)


def _read(text: str, domain: Any) -> Any:
    """Saved text is never run. A value of a strategy counts only if the strategy gave it again."""
    if not isinstance(domain, Drawn):
        return ast.literal_eval(text)
    return {source(value, quoted=False): value for value in domain.values}[text]
