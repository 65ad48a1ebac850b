"""The JSON report."""

import json
from collections.abc import Mapping

from identities.result import FORMAT, Result


def as_json(results: Mapping[str, Result], seed: int) -> str:
    records = [{"test": test} | result.to_json() for test, result in results.items()]
    return json.dumps({"format": FORMAT, "seed": seed, "results": records}, indent=1, allow_nan=False) + "\n"
