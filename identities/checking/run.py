"""`check`: one statement in, one result out."""

import inspect
import numbers
import secrets
import textwrap
import warnings
import zlib
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from identities.checking.claims.order import ClaimCheck
from identities.checking.saved import SavedFailure
from identities.checking.simulations.parameters import SimulationCheck
from identities.domains.space import Space
from identities.errors import StatementError
from identities.figures import collecting
from identities.result import Result
from identities.statements import Statement, check_effort


def check(statement: Statement, seed: int | None = None, effort: float = 1) -> Result:
    """Check a claim or a simulation outside pytest. The same seed gives the same result.

    Raises `StatementError` if the statement is written wrongly.
    """
    if not isinstance(statement, Statement):
        raise StatementError(f"check() needs a function under @claim or @simulation, not {statement!r}.")
    if not (seed is None or isinstance(seed, numbers.Integral)):
        raise StatementError(f"check(seed={seed!r}) needs an integer, or None for a fresh seed.")
    for name, parameter in inspect.signature(statement).parameters.items():
        if parameter.default is parameter.empty:
            raise StatementError(f"{statement.name} has no domain for {name!r}: give one, as in {name}=real().")
    return run(statement, secrets.randbelow(10**9) if seed is None else int(seed), effort, {})


def blank_result(statement: Statement, seed: int) -> Result:
    """The result before any verdict."""
    try:
        source = textwrap.dedent(inspect.getsource(statement.function))
    except OSError:  # It was typed at a prompt.
        source = ""
    result = Result(statement.name, statement.kind, statement.text, seed, "error", erratum=statement.erratum)
    module = statement.function.__module__ or ""
    topic = inspect.cleandoc(statement.function.__globals__.get("__doc__") or module)
    return replace(result, module=module, topic=topic, source=source)


def run(
    statement: Statement, seed: int, effort: float, fixtures: Mapping[str, Any], saved: SavedFailure | None = None
) -> Result:
    effort = check_effort(effort) * statement.effort
    random = Random(f"{seed} {zlib.crc32(statement.name.encode())}")
    # Extreme inputs overflow on purpose, and a warning filter must not turn that into a verdict.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), collecting() as figures:
        space = Space(statement, random.getrandbits(48), effort)
        entries = saved.load(space) if saved else []
        # The seed that found a failure finds it again unaided, and so prints the same report.
        first = [*statement.examples, *(values for found_by, values in entries if found_by != seed)]
        last = [values for found_by, values in entries if found_by == seed]
        checker = ClaimCheck if statement.kind == "claim" else SimulationCheck
        found = checker(space, fixtures, random, effort).run(first, last)
    found["figures"] = [*figures.values(), *found["figures"]]
    result = replace(blank_result(statement, seed), **found)
    if saved and result.example and all(space.sources(values) != result.example for _, values in entries):
        saved.save(seed, result.example)
    elif saved and entries and result.verdict == "holds":
        saved.clear()
    return result
