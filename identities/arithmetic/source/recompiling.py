"""Finds a function's source, and compiles it again with the hooks in it.

The whole file is compiled, under its own name, so that line numbers, closures and private names stay as they were.
"""

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType

from identities.arithmetic.source.rewriting import HOOKS, Rewriter, mark_empty_assertions
from identities.errors import StatementError
from identities.private.assertions import is_rewritten_by_pytest, rewrite_asserts


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of everything defined in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def recompiled(function: FunctionType, hooks: object) -> CodeType | None:
    """None if there is no source, or if it is no longer what the function was compiled from."""
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if not source:
        return None
    has_pytest_asserts = is_rewritten_by_pytest(function.__globals__)
    # A notebook compiles each statement of a cell by itself, and that gives slightly other code.
    for line in (None, code.co_firstlineno):
        version = _versions(source, code.co_filename, has_pytest_asserts, line).get(code)
        if version is not None:
            return _with_hooks(version, hooks)
    return None


@functools.lru_cache(maxsize=256)
def _versions(source: str, filename: str, has_pytest_asserts: bool, line: int | None) -> dict[CodeType, CodeType]:
    """The rewritten code for each code in a file, or in its one statement that holds `line`."""

    def parsed(is_to_be_rewritten: bool = False) -> ast.Module:
        tree = ast.parse(source, filename)
        if line is not None:
            tree.body = [next(node for node in tree.body if (node.end_lineno or line) >= line)]
        if is_to_be_rewritten:
            mark_empty_assertions(tree)
        if has_pytest_asserts:
            rewrite_asserts(tree, source, filename)
        return tree

    try:
        with warnings.catch_warnings(action="ignore"):  # They were given when the file was imported.
            original = compile(parsed(), filename, "exec", dont_inherit=True)
    except (SyntaxError, StopIteration):
        return {}
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _located(Rewriter(source).visit(parsed(is_to_be_rewritten=True)))
            return dict(_pairs(original, compile(tree, filename, "exec", dont_inherit=True)))
    except Exception as error:  # It must not pass for a failure of the claim.
        raise StatementError(f"{filename} cannot be compiled for exact arithmetic: {error!r}") from error


def _located(tree: ast.Module) -> ast.Module:
    """pytest gives the nodes that it adds a start and no end, which would then be taken from another line."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt | ast.expr | ast.alias) and hasattr(node, "lineno") and node.end_lineno is None:
            node.end_lineno, node.end_col_offset = node.lineno, node.col_offset
    return ast.fix_missing_locations(tree)


def _children(code: CodeType) -> dict[tuple[str, int], list[CodeType]]:
    """By name and line. Several lambdas may share those, and then come in their order."""
    children: dict[tuple[str, int], list[CodeType]] = {}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            children.setdefault((constant.co_name, constant.co_firstlineno), []).append(constant)
    return children


def _pairs(original: CodeType, rewritten: CodeType) -> Iterator[tuple[CodeType, CodeType]]:
    if original.co_freevars == rewritten.co_freevars:
        yield original, rewritten
    counterparts = _children(rewritten)
    for place, children in _children(original).items():
        if len(children) == len(counterparts.get(place, ())):
            for pair in zip(children, counterparts[place], strict=True):
                yield from _pairs(*pair)


def _with_hooks(code: CodeType, hooks: object) -> CodeType:
    def replaced(constant: object) -> object:
        if isinstance(constant, CodeType):
            return _with_hooks(constant, hooks)
        return hooks if isinstance(constant, str) and constant == HOOKS else constant

    return code.replace(co_consts=tuple(map(replaced, code.co_consts)))
