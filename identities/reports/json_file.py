"""The JSON report."""

import json
from collections.abc import Iterable

from identities.result import FORMAT, Result


def as_json(results: Iterable[tuple[str, Result]], seed: int) -> str:
    records = [{"test": test} | result.to_json() for test, result in results]
    return json.dumps({"format": FORMAT, "seed": seed, "results": records}, indent=1, allow_nan=False) + "\n"
