"""`@claim`, `@simulation` and their modifiers. A statement is an inert record that needs only the standard library."""

from __future__ import annotations

import functools
import inspect
import math
import numbers
import zlib
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from types import FunctionType
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from identities.errors import StatementError
from identities.private.decorators import Example, decorations_of, remove_decorations
from simulations.sequential.risks import DEFAULT_RISKS, Risks

if TYPE_CHECKING:
    import hypothesis
    import numpy as np
    from hypothesis.strategies import SearchStrategy

    from identities.annotations import Array
    from identities.relations.comparisons import Relation
    from identities.relations.statistical import StatisticalRelation

    _Claimed: TypeAlias = Relation | bool | np.bool_ | Array
    ClaimFunction: TypeAlias = Callable[..., _Claimed | Iterable[_Claimed | Iterable[_Claimed]] | None]
    SimulationFunction: TypeAlias = Callable[..., StatisticalRelation | Iterable[StatisticalRelation]]
    Modifier: TypeAlias = Callable[["Statement"], "Statement"]

__tracebackhide__ = True  # pytest then shows a mistake at the user's line.

Kind = Literal["claim", "simulation"]

SEEDS = 10**9
"""A fresh seed is below this, so that it is short enough to type."""

_LEAST_RISK = 1e-100


@dataclass(eq=False, repr=False)
class Statement:
    kind: Kind
    function: FunctionType
    domains: Mapping[str, object]
    examples: tuple[Mapping[str, object], ...] = ()
    erratum: str | None = None
    effort: float = 1
    risks: Risks = DEFAULT_RISKS
    settings: hypothesis.settings | None = None
    seed: Hashable = None
    """From `hypothesis.seed`."""

    __test__ = True  # pytest collects it whatever its name.

    def __post_init__(self) -> None:
        """Take on the function's name, place and marks, and show pytest only the parameters that it must fill."""
        functools.update_wrapper(self, self.function)
        remove_decorations(self)
        signature = inspect.signature(self.function)
        own = self.arguments + self.sampling_parameters
        self.__signature__ = signature.replace(
            parameters=[p for p in signature.parameters.values() if p.name not in own]
        )

    def __call__(self, *args: object, **kwargs: object) -> Any:
        """Evaluate the body, so that one statement can build on another."""
        return self.function(*args, **kwargs)

    def __set_name__(self, owner: type, name: str) -> None:
        """pytest leaves such a class to unittest, which would pass over the statement or call it with no arguments."""
        if any(base.__module__ == "unittest.case" for base in owner.__mro__):
            raise StatementError(
                f"@{self.kind} does not work on {owner.__name__}.{name}, a method of a unittest.TestCase. Move it to "
                "the module or to a plain class. Or keep it outside, and test `check(it).passed` in the method."
            )

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def text(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    @property
    def sampling_parameters(self) -> list[str]:
        """A simulation's names for the generator and the size."""
        return [name for name in self.parameters if name != "self"][:2] if self.kind == "simulation" else []

    @property
    def size_names(self) -> list[str]:
        return list(dict.fromkeys(name for domain in self.domains.values() for name in getattr(domain, "sizes", ())))

    @property
    def arguments(self) -> list[str]:
        """The parameters that are drawn."""
        drawn = {*self.domains, *self.size_names}
        return [name for name in self.parameters if name in drawn]

    def check_domains_are_used(self, sizes_in_strategies: Collection[str]) -> None:
        ends = {name for domain in self.domains.values() for name in getattr(domain, "ends", ())}
        unused = sorted(self.domains.keys() - {*self.parameters, *self.size_names, *ends, *sizes_in_strategies})
        if unused:
            raise StatementError(
                f"{self.name} has a domain for {unused[0]!r} but no such parameter: add it or remove it."
            )

    def take_decorations(self, decorated: object) -> None:
        """Take over what Hypothesis's decorators have left on the function, or on the statement itself."""
        settings, seed, examples = decorations_of(decorated)
        remove_decorations(self)
        self.settings = settings or self.settings
        self.seed = self.seed if seed is None else seed
        self.examples = (*map(self._by_name, examples), *self.examples)

    def _by_name(self, example: Example) -> Mapping[str, object]:
        if example.raises is not None:
            raise StatementError(f"example().xfail() does not work on {self.name}: state that case as an @erratum.")
        if not example.args:
            return example.kwargs
        for names in (self.arguments, [name for name in self.arguments if name in self.domains]):
            if len(names) == len(example.args):
                return dict(zip(names, example.args, strict=True))
        raise StatementError(f"example{tuple(example.args)} does not fit the arguments {self.arguments}: name them.")


def _define(kind: Kind, domains: Mapping[str, object], function: object) -> Statement:
    if not inspect.isfunction(function) or inspect.iscoroutinefunction(function):
        raise StatementError(f"@{kind} goes on a plain function and takes domains by name, as in @{kind}(x=real()).")
    if hasattr(function, "is_hypothesis_test"):
        raise StatementError(f"@{kind} takes the place of @given: give it the strategies by name, and remove @given.")
    statement = Statement(kind, function, domains)
    statement.take_decorations(function)
    sampling = statement.sampling_parameters
    if kind == "simulation" and (len(sampling) < 2 or domains.keys() & sampling):
        raise StatementError(f"The simulation {statement.name} must begin with the parameters (rng, size).")
    # A strategy may use any integer as a size, which shows only when it is drawn from.
    has_strategies = not all(hasattr(domain, "cell") for domain in domains.values())
    statement.check_domains_are_used([name for name in domains if has_strategies and hasattr(domains[name], "cell")])
    return statement


@overload
def claim(function: ClaimFunction, /) -> Statement: ...
@overload
def claim(**domains: SearchStrategy[object]) -> Callable[[ClaimFunction], Statement]: ...
def claim(function: object = None, /, **domains: object) -> object:
    """State that a function's relations hold for all values of its arguments.

    pytest collects it from any test module, whatever its name. The function runs in exact arithmetic. It returns or
    yields relations, or returns a `bool`, or asserts. A parameter without a domain is a pytest fixture.

    Args:
        **domains: For each argument, a domain such as `real()`, or a Hypothesis strategy.

    Example:
        >>> @claim(x=real())
        ... def exp_is_above_its_tangent(x):
        ...     return at_least(np.exp(x), 1 + x)
    """
    define = functools.partial(_define, "claim", domains)
    return define if function is None else define(function)


@overload
def simulation(function: SimulationFunction, /) -> Statement: ...
@overload
def simulation(**domains: SearchStrategy[object]) -> Callable[[SimulationFunction], Statement]: ...
def simulation(function: object = None, /, **domains: object) -> object:
    """State something about a sampler, which is called until the evidence settles it.

    The function takes `(rng, size, ...)`: a `numpy.random.Generator`, the number of independent samples to draw, and
    any drawn parameters. It returns or yields statistical relations.

    Args:
        **domains: For each parameter, a domain or a Hypothesis strategy. The values arrive as plain numbers and arrays.

    Example:
        >>> @simulation(p=real(0, 1))
        ... def coin_is_as_biased_as_asked(rng, size, p):
        ...     return probability_is(rng.random(size) < p, p, within=0.02)
    """
    define = functools.partial(_define, "simulation", domains)
    return define if function is None else define(function)


def _modifier(name: str, change: Modifier) -> Modifier:
    """A decorator that gives a changed copy of a statement, with the same marks."""

    def modify(statement: Statement) -> Statement:
        if not isinstance(statement, Statement):
            raise StatementError(f"@{name} goes above @claim or @simulation, not below.")
        statement.take_decorations(statement)
        changed = change(statement)
        if "pytestmark" in vars(statement):
            vars(changed)["pytestmark"] = vars(statement)["pytestmark"]
        return changed

    return modify


def erratum(reason: str) -> Modifier:
    """Mark a statement as known to be false. It passes only when it is refuted, and an exception does not count.

    Args:
        reason: What is wrong with it.

    Example:
        >>> @erratum("it fails between 0 and 1")
        ... @claim(x=real())
        ... def square_is_larger(x):
        ...     return at_least(x * x, x)
    """
    if not isinstance(reason, str):
        raise StatementError('@erratum needs to say what is wrong, as in @erratum("the sign is reversed").')
    return _modifier("erratum", lambda statement: replace(statement, erratum=reason))


def example(**arguments: object) -> Modifier:
    """Pin an input that is always tried, and first. It must lie in the domains and meet the premises.

    Args:
        **arguments: A value for each drawn argument. `0.1` here is the double. Quote a number to give it exactly, as in
            `"0.1"` or `"1/3"`.

    Example:
        >>> @example(x="1/3")
        ... @claim(x=real(0, 1))
        ... def variance_of_a_coin(x):
        ...     return at_most(x * (1 - x), 1 / 4)
    """
    return _modifier("example", lambda statement: replace(statement, examples=(arguments, *statement.examples)))


def as_seed(given: object) -> int:
    """Hypothesis takes any text for a seed."""
    try:
        return int(str(given))
    except ValueError:
        return zlib.crc32(str(given).encode()) % SEEDS


def check_effort(factor: object) -> float:
    if not (isinstance(factor, numbers.Real) and 0 < float(factor) < math.inf):
        raise StatementError(f"effort={factor!r} must be a positive number.")
    return float(factor)


def effort(factor: float) -> Modifier:
    """Scale a statement's budget of inputs, samples and time.

    Args:
        factor: A positive number. It multiplies with `--claims-effort`.

    Example:
        >>> @effort(3)
        ... @claim(x=real())
        ... def sine_is_bounded(x):
        ...     return at_most(abs(np.sin(x)), 1)
    """
    check_effort(factor)
    return _modifier("effort", lambda statement: replace(statement, effort=statement.effort * factor))


def risk(*, false_alarm: float = DEFAULT_RISKS.false_alarm, miss: float = DEFAULT_RISKS.miss) -> Modifier:
    """Set a simulation's two error rates. Higher ones need fewer samples.

    Args:
        false_alarm: The probability of refuting a true statement.
        miss: The probability of confirming a statement that is wrong by `within` or more.

    Example:
        >>> @risk(false_alarm=1e-6, miss=0.01)
        ... @simulation
        ... def coin_is_fair(rng, size):
        ...     return probability_is(rng.random(size) < 0.5, 0.5, within=0.01)
    """
    for name, rate in (("false_alarm", false_alarm), ("miss", miss)):
        if not (isinstance(rate, numbers.Real) and _LEAST_RISK <= float(rate) < 1):
            raise StatementError(f"@risk({name}={rate!r}) must be a probability, from {_LEAST_RISK:g} to below 1.")

    def change(statement: Statement) -> Statement:
        if statement.kind != "simulation":
            raise StatementError(f"@risk goes above @simulation, and {statement.name} is a claim, which takes none.")
        return replace(statement, risks=Risks(float(false_alarm), float(miss)))

    return _modifier("risk", change)
