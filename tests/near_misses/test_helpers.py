"""Whatever function the catalogue leans on, spoiling its result makes some entry fail."""

import importlib
import inspect
import pkgutil

import numpy as np
import pytest

import identities.catalogue
import simulations.models
from identities import StatementError, check, statements

MODULES = [
    importlib.import_module(f"{package.__name__}.{module.name}")
    for package in (identities.catalogue, simulations.models)
    for module in pkgutil.iter_modules(package.__path__)
    if module.name != "_pictures"
]


def defined_in(module, is_wanted):
    return [x for x in vars(module).values() if is_wanted(x) and x.__module__ == module.__name__]


HELPERS = [x for module in MODULES for x in defined_in(module, inspect.isfunction) if not x.__name__.startswith("_")]
ONLY_CHOOSE_INPUTS = ("in_domain", "window")
"""Spoiled, they give other inputs, at which a true fact holds too."""
ENTRIES = [
    x for module in MODULES for x in defined_in(module, lambda x: isinstance(x, statements.Statement)) if not x.erratum
]


def names_in(code):
    return {*code.co_names, *(name for part in code.co_consts if inspect.iscode(part) for name in names_in(part))}


def leans_on(function, helper):
    names = names_in(function.__code__)
    return helper.__name__ in names or any(
        leans_on(x, helper) for x in HELPERS if x.__name__ in names and x != function
    )


def spoiled(value):
    """Reals are bent by a curve that rises and falls, counts go up by one, and truth values are reversed."""
    if callable(value):
        return lambda *args: spoiled(value(*args))
    if isinstance(value, tuple | list):
        parts = [spoiled(part) for part in value]
        return value._make(parts) if hasattr(value, "_make") else type(value)(parts)
    if isinstance(value, str | bool) or not hasattr(value, "__mul__"):
        return value
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    if kind == "b":
        return ~value
    if kind == "i" or isinstance(value, int):
        return value + 1
    return value * (1 + np.sin(5 * abs(value)) / 2) + 0.5


def fails(entry):
    try:
        return not check(entry, seed=0, effort=0.3).passed
    except StatementError:
        return True


@pytest.mark.parametrize(
    "helper", [x for x in HELPERS if x.__name__ not in ONLY_CHOOSE_INPUTS], ids=lambda helper: helper.__name__
)
def test_spoiling_a_helper_fails_an_entry(helper, monkeypatch):
    entries = [entry for entry in ENTRIES if leans_on(entry.function, helper)]
    for module in MODULES:
        if vars(module).get(helper.__name__) is helper:
            monkeypatch.setattr(module, helper.__name__, lambda *args, **named: spoiled(helper(*args, **named)))
    assert any(map(fails, entries))
