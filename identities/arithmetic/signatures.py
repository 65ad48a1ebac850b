"""Holds a call to the parameters that our version of a function has, so that none is dropped in silence."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from identities.errors import StatementError, unsupported


class Parameters(NamedTuple):
    positional: tuple[str, ...]
    keywords: frozenset[str]
    takes_more: bool = False
    """Whether any number of positional arguments may follow."""


def name_of(function: Any) -> str:
    package = str(getattr(function, "__module__", "")).partition("._")[0].replace("numpy", "np")
    return f"{package}.{function.__name__}" if package else function.__name__


@functools.cache
def _parameters_of(version: Callable[..., object]) -> Parameters:
    parameters = inspect.signature(version).parameters.values()
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return Parameters(
        tuple(p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)),
        frozenset(p.name for p in named),
        any(p.kind is p.VAR_POSITIONAL for p in parameters),
    )


def supported_keywords(
    function: Callable[..., object], parameters: Parameters, args: Sequence[object], kwargs: Mapping[str, object]
) -> dict[str, object]:
    """The keywords to pass on. One that we lack is refused by name, unless it is None, which asks for nothing."""
    if len(args) > len(parameters.positional) and not parameters.takes_more:
        raise StatementError(unsupported(f"{name_of(function)} with {len(args)} positional arguments"))
    for name, value in kwargs.items():
        if name not in parameters.keywords and value is not None:
            raise StatementError(unsupported(f"{name_of(function)} with {name}=..."))
    return {name: value for name, value in kwargs.items() if name in parameters.keywords}


def checked_call(
    function: Callable[..., object],
    version: Callable[..., object],
    args: Sequence[object],
    kwargs: Mapping[str, object],
) -> Any:
    """Call our `version` of a library's `function`."""
    return version(*args, **supported_keywords(function, _parameters_of(version), args, kwargs))
