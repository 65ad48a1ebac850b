"""`@claim`, `@simulation` and their modifiers. A statement is an inert record that needs only the standard library."""

import functools
import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, overload

from identities.errors import StatementError

Kind = Literal["claim", "simulation"]


@dataclass(eq=False, repr=False)
class Statement:
    kind: Kind
    function: Any
    domains: Mapping[str, Any]
    examples: tuple[Mapping[str, Any], ...] = ()
    erratum: str | None = None
    effort: float = 1

    def __post_init__(self) -> None:
        """Take on the function's name, place and marks, and show pytest only the parameters that it must fill."""
        functools.update_wrapper(self, self.function)
        signature = inspect.signature(self.function)
        own = self.arguments + self.sampling_parameters
        self.__signature__ = signature.replace(
            parameters=[p for p in signature.parameters.values() if p.name not in own]
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Evaluate the body, so that one statement can build on another."""
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"

    @property
    def name(self) -> str:
        return str(self.function.__name__)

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


def _define(kind: Kind, function: Any, domains: Mapping[str, Any]) -> Any:
    __tracebackhide__ = True
    if function is None:
        return lambda function: _define(kind, function, domains)
    if not inspect.isfunction(function) or inspect.iscoroutinefunction(function):
        raise StatementError(f"@{kind} goes on a plain function and takes domains by name, as in @{kind}(x=real()).")
    statement = Statement(kind, function, domains)
    if kind == "simulation" and (len(names := statement.sampling_parameters) < 2 or set(names) & set(domains)):
        raise StatementError(f"The simulation {statement.name} must begin with the parameters (rng, size).")
    referred_to = {name for domain in domains.values() for name in getattr(domain, "ends", ())}
    for name in domains.keys() - {*statement.parameters, *statement.size_names, *referred_to}:
        raise StatementError(f"{statement.name} has a domain for {name!r} but no such parameter: add it or remove it.")
    return statement


@overload
def claim(function: Callable[..., Any], /) -> Statement: ...
@overload
def claim(**domains: Any) -> Callable[[Callable[..., Any]], Statement]: ...
def claim(function: Any = None, /, **domains: Any) -> Any:
    """State that the function's relations hold for all values of the `domains`."""
    return _define("claim", function, domains)


@overload
def simulation(function: Callable[..., Any], /) -> Statement: ...
@overload
def simulation(**domains: Any) -> Callable[[Callable[..., Any]], Statement]: ...
def simulation(function: Any = None, /, **domains: Any) -> Any:
    """State the statistical relations that `function(rng, size, ...)` returns, at values drawn from the `domains`."""
    return _define("simulation", function, domains)


def _modifier(name: str, changes: Callable[[Statement], dict[str, Any]]) -> Callable[[Statement], Statement]:
    def modify(statement: Statement) -> Statement:
        __tracebackhide__ = True
        if not isinstance(statement, Statement):
            raise StatementError(f"@{name} goes above @claim or @simulation, not below.")
        modified = replace(statement, **changes(statement))
        vars(modified).update({key: value for key, value in vars(statement).items() if key == "pytestmark"})
        return modified

    return modify


def erratum(reason: str) -> Callable[[Statement], Statement]:
    """Mark a statement as known to be false. It passes only when it is refuted."""
    if not isinstance(reason, str):
        raise StatementError('@erratum needs to say what is wrong, as in @erratum("the sign is reversed").')
    return _modifier("erratum", lambda _: {"erratum": reason})


def example(**arguments: Any) -> Callable[[Statement], Statement]:
    """Pin an input that is always tried, and first."""
    return _modifier("example", lambda statement: {"examples": (arguments, *statement.examples)})


def check_effort(factor: Any) -> float:
    if not (isinstance(factor, numbers.Real) and 0 < float(factor) < math.inf):
        raise StatementError(f"effort={factor!r} must be a positive number.")
    return float(factor)


def effort(factor: float) -> Callable[[Statement], Statement]:
    """Scale the statement's budget of inputs, samples and time."""
    check_effort(factor)
    return _modifier("effort", lambda statement: {"effort": statement.effort * factor})
