"""pytest's rewriting of `assert`."""

import ast
from collections.abc import Mapping


def is_rewritten_by_pytest(module_globals: Mapping[str, object]) -> bool:
    return "@pytest_ar" in module_globals


def rewrite_asserts(tree: ast.Module, source: str, filename: str) -> None:
    """As pytest did when it imported the file."""
    from _pytest.assertion import rewrite

    rewrite.rewrite_asserts(tree, source.encode(), filename)
