"""A claim and the user's code that it calls, made to run on exact numbers."""

import dis
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from identities.arithmetic.callers import is_engine
from identities.arithmetic.evaluation import current
from identities.arithmetic.source.builtin_calls import builtin_stand_in
from identities.arithmetic.source.contents import Contents, closure_values, contents
from identities.arithmetic.source.hooks import Hooks
from identities.arithmetic.source.library_calls import library_stand_in
from identities.arithmetic.source.ownership import Owner, owner_of_module
from identities.arithmetic.source.recompiling import codes_in, recompiled
from identities.arithmetic.source.sourceless import StandIns
from identities.arithmetic.source.written import as_plain, is_exact_code
from identities.arithmetic.under_test import calling_through

_CACHED_FUNCTION = type(functools.cache(id))
_LASTING = (np.ufunc, type(np.sum), FunctionType, type)
_ASSERTING_NAMES = ("assert", "AssertionError", "raises")


class Program:
    """Each of the user's functions has its code exchanged for the rewritten one, for the length of a call of the claim.

    So methods are reached however they are called: by an operator, as a property, or through `super()`.
    """

    def __init__(self, claim: FunctionType, replacements: Mapping[object, object]) -> None:
        """Exact code calls the `replacements` in place of their keys."""
        self.asserts = False
        """Whether the claim, or a function that it has called, has an assertion."""
        self._claim = claim
        self._home = (claim.__module__ or "").partition(".")[0]
        self._hooks = Hooks(self.callee, self._meet)
        self._codes: dict[FunctionType, tuple[CodeType, CodeType] | None] = {}
        """The original and the rewritten code of each function met, or None where there is no source."""
        self._rewritten: dict[int, CodeType] = {}
        """By `id`, since code is slow to hash."""
        self._scanned: set[object] = set()
        self._classes: set[type] = set()
        self._library_callees = dict(replacements)
        self._caches: dict[object, Callable[..., object]] = {}
        self._depth = 0
        """`accurate` runs the claim inside itself."""
        self._stand_ins = StandIns(self.callee)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The block in which to call the claim, and to use up what it yields."""
        outer_caches, self._caches = self._caches, {}
        token = is_exact_code.set(True)
        self._depth += 1
        try:
            self._install(is_exact=True)
            with calling_through(self.untouched):
                yield
        finally:
            self._depth -= 1
            self._caches = outer_caches
            self._install(is_exact=self._depth > 0)
            is_exact_code.reset(token)

    def call(self, arguments: Mapping[str, object]) -> object:
        for value in arguments.values():
            self._meet(value)
        function = self._exact_version(self._claim)
        if function is not self._claim:
            arguments = {name: self._stand_ins.within(value) for name, value in arguments.items()}
        return function(**arguments)

    def _install(self, is_exact: bool) -> None:
        for function, codes in self._codes.items():
            if codes:
                original, rewritten = codes
                function.__code__ = rewritten if is_exact else original

    def untouched(self, function: Callable[..., object], *args: object, **kwargs: object) -> Any:
        """Call floating-point code, with the floats of the written numbers and all the user's code as it was."""
        was_exact = is_exact_code.get()
        token = is_exact_code.set(False)
        try:
            self._install(is_exact=False)
            return function(*map(as_plain, args), **{name: as_plain(x) for name, x in kwargs.items()})
        finally:
            self._install(is_exact=was_exact)
            is_exact_code.reset(token)

    def _owner(self, thing: object) -> Owner:
        """Of a function, a class, or an object that can be called."""
        if isinstance(thing, FunctionType):
            return owner_of_module(thing.__globals__.get("__name__") or self._home, self._home)
        if isinstance(thing, MethodType):
            return self._owner(thing.__func__)
        if isinstance(thing, BuiltinMethodType) and not thing.__module__:
            return self._owner(type(thing.__self__))
        is_cythons = str(type(thing).__module__).startswith("_cython")
        module = (thing if is_cythons or isinstance(thing, type | BuiltinMethodType) else type(thing)).__module__
        return owner_of_module(module or "builtins", self._home)

    def _adopt(self, function: FunctionType) -> None:
        if (
            function in self._codes
            or id(function.__code__) in self._rewritten
            or self._owner(function) is not Owner.USER
        ):
            return
        self._scan(function)
        original, rewritten = function.__code__, recompiled(function, self._hooks)
        self._codes[function] = None if rewritten is None else (original, rewritten)
        if rewritten is not None:
            self._rewritten |= {id(code): code for code in codes_in(rewritten)}
            function.__code__ = rewritten
        for value in _named_values(function):
            self._meet(value)

    def _scan(self, function: FunctionType) -> None:
        """Look for assertions, also in the functions that it names, which may run untouched."""
        if self.asserts or function in self._scanned:
            return
        self._scanned.add(function)
        self.asserts = any(map(_has_assertion, codes_in(function.__code__)))
        for value in _named_values(function):
            if isinstance(value, FunctionType) and self._owner(value) is Owner.USER:
                self._scan(value)

    def _meet(self, value: object) -> None:
        """Adopt the methods of a value's class."""
        if type(value) in self._classes:
            return
        self._adopt_class(type(value))

    def _adopt_class(self, kind: type) -> None:
        for base in kind.__mro__:
            if base not in self._classes:
                self._classes.add(base)
                if self._owner(base) is Owner.USER:
                    for function in _methods(base):
                        self._adopt(function)

    def _exact_version(self, function: FunctionType) -> Callable[..., object]:
        self._adopt(function)
        has_no_source = function in self._codes and self._codes[function] is None
        return self._stand_ins.copy(function) if has_no_source else function

    def callee(self, function: Any) -> Any:
        """What exact code calls in place of `function`."""
        if type(function) is FunctionType and self._is_local(function):
            return function
        if type(function) is MethodType and is_engine(function.__module__ or "") and function.__name__ != "expect":
            return function
        is_lasting = isinstance(function, _LASTING) or (
            isinstance(function, BuiltinMethodType) and bool(function.__module__)
        )
        if is_lasting and function in self._library_callees:
            return self._library_callees[function]
        if isinstance(function, functools.partial):
            return functools.partial(self.callee(function.func), *function.args, **function.keywords)
        owner = self._owner(function)
        if owner is Owner.USER or self._wraps_users_code(function):
            return functools.partial(self._call_users, function)
        if owner is Owner.LIBRARY:
            stand_in = library_stand_in(function, self.untouched)
        else:
            stand_in = builtin_stand_in(function, self.callee)
        if is_lasting:
            self._library_callees[function] = stand_in
        return stand_in

    def _wraps_users_code(self, function: object) -> bool:
        """Whether it is the user's function under a decorator of Python's or of ours. A library's may compile it."""
        inner = _inner_function(function)
        is_transparent = isinstance(function, np.vectorize) or self._owner(function) is Owner.NEUTRAL
        return is_transparent and inner is not None and self._owner(inner) is Owner.USER

    def _call_users(self, function: Any, /, *args: object, **kwargs: object) -> object:
        held = contents((*args, *kwargs.values(), function))
        inner = _inner_function(function)
        if held is Contents.EXACT or held is Contents.WRITTEN or (inner and self._is_local(inner)):
            return self._with_exact_code(function)(*args, **kwargs)
        if inner:
            self._scan(inner)
        if held is Contents.FLOATS:
            current().findings.note_float_code()
        return self.untouched(function, *args, **kwargs)

    def _is_local(self, function: FunctionType) -> bool:
        """Whether it was defined by code that runs exactly, as a lambda in the claim is."""
        return id(function.__code__) in self._rewritten and function not in self._codes

    def _with_exact_code(self, function: Any) -> Any:
        if isinstance(function, FunctionType) and self._owner(function) is Owner.USER:
            return self._exact_version(function)
        if isinstance(function, type):
            self._adopt_class(function)
        self._meet(function.__self__ if isinstance(function, MethodType) else function)
        if inner := _inner_function(function):
            self._adopt(inner)
        if isinstance(function, _CACHED_FUNCTION):
            # The user's cache would mix exact values with floats, and with those of another precision.
            return self._caches.setdefault(function, functools.cache(function.__wrapped__))
        return function


def _inner_function(thing: object) -> FunctionType | None:
    """The function under any decorators."""
    if isinstance(thing, np.vectorize):
        thing = thing.pyfunc
    if isinstance(thing, MethodType):
        thing = thing.__func__
    if isinstance(thing, FunctionType | _CACHED_FUNCTION) or "__wrapped__" in getattr(thing, "__dict__", ()):
        thing = inspect.unwrap(thing)  # type: ignore[arg-type]
    return thing if isinstance(thing, FunctionType) else None


def _methods(kind: type) -> Iterator[FunctionType]:
    for member in list(vars(kind).values()):
        if isinstance(member, property):
            candidates = [member.fget, member.fset]
        elif isinstance(member, functools.cached_property):
            candidates = [member.func]
        else:
            candidates = [member.__func__ if isinstance(member, classmethod | staticmethod) else member]
        yield from (candidate for candidate in candidates if isinstance(candidate, FunctionType))


def _named_values(function: FunctionType) -> list[object]:
    names = (name for code in codes_in(function.__code__) for name in code.co_names)
    return [*(function.__globals__[name] for name in names if name in function.__globals__), *closure_values(function)]


def _has_assertion(code: CodeType) -> bool:
    if any(name.startswith(_ASSERTING_NAMES) for name in code.co_names):
        return True
    # The second form is that of Python 3.14.
    steps = dis.get_instructions(code)
    return any(step.opname == "LOAD_ASSERTION_ERROR" or step.argrepr == "AssertionError" for step in steps)
