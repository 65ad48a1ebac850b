"""Each entry of the catalogue with one small slip in its source, which the checker must find with no witness pinned."""

import inspect
import linecache
from dataclasses import replace

from identities import erratum


def slip(entry, what_is_wrong, right, wrong):
    """The entry as an erratum, with the text `wrong` wherever its code has `right`."""
    source, name = inspect.getsource(entry.function), f"{entry.name}_near_miss"
    decorators, _, rest = source.partition('"""')
    code = decorators + rest.partition('"""')[2].lstrip("\n").lstrip(" ")
    assert right in code, f"{entry.name} no longer has the text {right!r}"
    code = code.replace(right, wrong).replace(f"def {entry.name}(", f"def {name}(")
    filename = f"<{name}>"
    linecache.cache[filename] = len(code), None, code.splitlines(keepends=True), filename
    namespace = dict(entry.function.__globals__)
    exec(compile(code, filename, "exec", dont_inherit=True), namespace)
    return erratum(what_is_wrong)(replace(namespace[name], examples=()))
