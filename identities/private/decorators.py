"""What Hypothesis's decorators leave on the thing that they decorate. Reading it does not import Hypothesis."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    import hypothesis

_SETTINGS, _HAS_SETTINGS = "_hypothesis_internal_use_settings", "_hypothesis_internal_settings_applied"
_SEED, _EXAMPLES = "_hypothesis_internal_use_seed", "hypothesis_explicit_examples"


class Example(Protocol):
    args: Sequence[object]
    kwargs: Mapping[str, object]
    raises: object
    """Set by `.xfail()`."""


class Decorations(NamedTuple):
    settings: hypothesis.settings | None
    seed: Hashable
    examples: list[Example]
    """From the top down."""


def decorations_of(decorated: object) -> Decorations:
    left = vars(decorated)
    settings = left[_SETTINGS] if _HAS_SETTINGS in left else None
    return Decorations(settings, left.get(_SEED), left.get(_EXAMPLES, [])[::-1])


def remove_decorations(decorated: object) -> None:
    """Hypothesis's plugin refuses a test that has them and no `@given`."""
    for name in (_SETTINGS, _HAS_SETTINGS, _SEED, _EXAMPLES):
        vars(decorated).pop(name, None)
