"""`check`: one statement in, one result out."""

import inspect
import numbers
import secrets
import sys
import textwrap
import warnings
import zlib
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from random import Random
from typing import TextIO

import numpy as np

from identities.checking.claims.order import ClaimCheck
from identities.checking.claims.outcomes import Refutation
from identities.checking.claims.replay import Audience
from identities.checking.configuration import Configuration
from identities.checking.exceptions import Raised
from identities.checking.saved import SavedFailure
from identities.checking.simulations.parameters import SimulationCheck
from identities.checking.simulations.progress import Progress
from identities.domains.space import Space
from identities.domains.values import in_full, sources
from identities.errors import StatementError
from identities.figures import collecting
from identities.reports.claim_text import with_claim_record
from identities.reports.simulation_text import with_simulation_record
from identities.result import Result
from identities.statements import SEEDS, Statement, check_effort


def check(statement: Statement, seed: int | None = None, effort: float = 1) -> Result:
    """Check a claim or a simulation outside pytest, and return a `Result`.

    The same seed gives the same result, unless a time limit was reached. A statement that is written wrongly raises
    `StatementError`.

    Args:
        statement: A function under `@claim` or `@simulation`.
        seed: An integer, or None for a fresh one.
        effort: Scales every budget.

    Example:
        >>> result = check(claim(x=real())(lambda x: less(x, x * x)), seed=1)
        >>> assert (result.verdict, result.counterexample) == ("refuted", {"x": 0})
    """
    if not isinstance(statement, Statement):
        raise StatementError(f"check() needs a function under @claim or @simulation, not {statement!r}.")
    if not (seed is None or isinstance(seed, numbers.Integral)):
        raise StatementError(f"check(seed={seed!r}) needs an integer, or None for a fresh seed.")
    for name, parameter in inspect.signature(statement).parameters.items():
        if parameter.default is parameter.empty:
            raise StatementError(f"{statement.name} has no domain for {name!r}: give one, as in {name}=real().")
    terminal = sys.stderr if sys.stderr and sys.stderr.isatty() else None
    statement.take_decorations(statement)
    if seed is None:
        seed = Configuration(statement).fixed_seed
    return run(statement, secrets.randbelow(SEEDS) if seed is None else int(seed), effort, {}, terminal=terminal)


def blank_result(statement: Statement, seed: int) -> Result:
    """The result before any verdict."""
    try:
        source = textwrap.dedent(inspect.getsource(statement.function))
    except OSError:  # It was typed at a prompt.
        source = ""
    module = statement.function.__module__ or ""
    return Result(
        statement.name,
        statement.kind,
        statement.text,
        seed,
        verdict="error",
        erratum=statement.erratum,
        module=module,
        topic=inspect.cleandoc(statement.function.__globals__.get("__doc__") or module),
        source=source,
    )


def _check_erratum(statement: Statement, failure: object) -> None:
    """A crash says nothing of whether the statement is false in the way that the erratum describes."""
    if statement.erratum is not None and isinstance(failure, Raised) and not issubclass(failure.kind, AssertionError):
        raise StatementError(f"An exception does not confirm an erratum, and {statement.name} raised {failure}")


def run(
    statement: Statement,
    seed: int,
    effort: float,
    fixtures: Mapping[str, object],
    saved: SavedFailure | None = None,
    terminal: TextIO | None = None,
    audience: Audience | None = None,
) -> Result:
    """A long simulation shows its progress on `terminal`."""
    effort = check_effort(effort) * statement.effort
    random = Random(f"{seed} {zlib.crc32(statement.name.encode())}")
    result = blank_result(statement, seed)
    # Extreme inputs overflow on purpose, and a warning filter must not turn that into a verdict.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), collecting() as figures:
        space = Space(statement)
        entries = saved.load(space) if saved else []
        # The seed that found a failure finds it again unaided, and so prints the same report.
        first = [*statement.examples, *(entry.values for entry in entries if entry.seed != seed)]
        last = [entry.values for entry in entries if entry.seed == seed]
        choices = None
        if statement.kind == "claim":
            max_examples = Configuration(statement).max_examples
            claim_record = ClaimCheck(space, fixtures, random, effort, max_examples).run(
                first, last, audience or Audience()
            )
            result = with_claim_record(result, claim_record)
            if isinstance(claim_record.conclusion, Refutation):
                _check_erratum(statement, claim_record.conclusion.outcome.failure)
                choices = claim_record.conclusion.choices
        else:
            with closing(Progress(statement.name, terminal)) as progress:
                simulation_record = SimulationCheck(space, fixtures, random, effort, progress).run(first, last)
            result = with_simulation_record(result, simulation_record)
            _check_erratum(statement, simulation_record.trial.ending)
            choices = simulation_record.choices
    example = None if result.counterexample is None else sources(space, result.counterexample)
    if saved and example:
        known = (sources(space, values) for entry in entries for values in (entry.values, in_full(entry.values)))
        if example not in known:
            saved.save(seed, example, choices)
    elif saved and entries and result.verdict == "holds":
        saved.clear()
    return replace(result, example=example, figures=[*figures.values(), *result.figures])
