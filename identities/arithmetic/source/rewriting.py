"""Puts a call of a hook in place of each literal, operator and call of a syntax tree."""

import ast
import copy

HOOKS = "\0the hooks of pytest-identities"
"""The constant that stands for the hooks until the code is compiled, so that no name is added to the user's module."""

CONSTANT_NAMES = frozenset(("pi", "e", "tau", "euler_gamma", "inf"))

_TESTING_NAMES = frozenset(("all", "any", "allclose", "isclose", "array_equal"))

_OPERATORS: dict[type[ast.operator], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.LShift: "lshift",
}

_JOINING = ("np.r_", "np.c_", "numpy.r_", "numpy.c_")
"""These are indexed with numbers, and not with places."""


def _hook(name: str, where: ast.AST, *args: ast.expr) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Attribute(ast.Constant(HOOKS), name, ast.Load()), list(args), []), where)


def _is_pytests(node: ast.expr) -> bool:
    """pytest's rewriting of `assert` adds names that begin with @."""
    root = node.value if isinstance(node, ast.Attribute) else node
    return isinstance(root, ast.Name) and root.id.startswith(("@pytest", "@py_builtins"))


def _is_test(node: ast.expr) -> bool:
    """Whether it gives a truth value and does nothing else."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", getattr(node.func, "id", "")) in _TESTING_NAMES
    if isinstance(node, ast.BoolOp):
        return _is_test(node.values[-1])
    if isinstance(node, ast.UnaryOp):
        return _is_test(node.operand)
    return isinstance(node, ast.Compare)


def mark_empty_assertions(tree: ast.Module) -> None:
    """`assert [a < b, c < d]` cannot fail. This must come before pytest takes the assertions apart."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Assert):
            continue
        is_list_of_tests = isinstance(node.test, ast.ListComp) and _is_test(node.test.elt)
        if is_list_of_tests or isinstance(node.test, ast.List | ast.Tuple | ast.GeneratorExp):
            node.test = ast.fix_missing_locations(_hook("asserted_several", node.test, node.test))


class Rewriter(ast.NodeTransformer):
    def __init__(self, source: str) -> None:
        self._lines = source.encode().splitlines()
        self._constant_names = set(CONSTANT_NAMES)

    def visit_alias(self, node: ast.alias) -> ast.alias:
        if node.name in CONSTANT_NAMES and node.asname:
            self._constant_names.add(node.asname.lower())
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float | complex):
            return node
        text = self._lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode(errors="replace")
        if not _reads_as(text, node.value):  # Before Python 3.12, a literal in an f-string may have a wrong position.
            text = repr(node.value)
        return _hook("literal", node, node, ast.Constant(text))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_constant = isinstance(node.ctx, ast.Load) and node.id.lower() in self._constant_names
        return _hook("constant", node, node) if is_constant else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        is_constant = isinstance(node.ctx, ast.Load) and node.attr in CONSTANT_NAMES
        return _hook("constant", node, node) if is_constant else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        name = _OPERATORS.get(type(node.op))
        return node if name is None else _hook(name, node, node.left, node.right)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        def as_key(part: ast.expr) -> ast.expr:
            return part if isinstance(part, ast.Slice | ast.Constant | ast.Starred) else _hook("key", part, part)

        is_joining = isinstance(node.value, ast.Attribute) and ast.unparse(node.value) in _JOINING
        self.generic_visit(node)
        if is_joining:
            node.slice = _hook("pieces", node.slice, node.slice)
        elif isinstance(node.slice, ast.Tuple):
            node.slice.elts = list(map(as_key, node.slice.elts))
        else:
            node.slice = as_key(node.slice)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _hook("invert", node, node.operand) if isinstance(node.op, ast.Invert) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt | list[ast.stmt]:
        """`a[i] += b` becomes `owner = a; key = i; owner[key] = iadd(owner[key], b)`."""
        self.generic_visit(node)
        name, target = _OPERATORS.get(type(node.op)), node.target
        if name is None:
            return node
        steps: list[ast.stmt] = []

        def kept(value: ast.expr, variable: str) -> ast.Name:
            steps.append(ast.Assign([ast.Name(variable, ast.Store())], value))
            return ast.Name(variable, ast.Load())

        if not isinstance(target, ast.Name):
            target.value = kept(target.value, "@owner")
        if isinstance(target, ast.Subscript):
            target.slice = kept(target.slice, "@key")
        before = copy.copy(target)
        before.ctx = ast.Load()
        steps.append(ast.Assign([target], _hook(f"i{name}", node, before, node.value)))
        return [ast.copy_location(step, node) for step in steps]

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        last = node.comparators[-1]
        if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(last, ast.Set):
            # 0.1 hashes as its float, so a set would not find a tenth in it.
            node.comparators[-1] = ast.copy_location(ast.Tuple(last.elts, ast.Load()), last)
        if not any(isinstance(op, ast.Is | ast.IsNot | ast.In | ast.NotIn) for op in node.ops):
            node.left = _hook("left_side", node.left, node.left)
            node.comparators[:-1] = [_hook("left_side", middle, middle) for middle in node.comparators[:-1]]
        elif not isinstance(node.ops[0], ast.Is | ast.IsNot):
            node.left = _hook("compared", node.left, node.left)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if _is_pytests(node.func):
            return node
        self.generic_visit(node)
        node.func = _hook("callee", node.func, node.func)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        is_test = _is_test(node.value)
        self.generic_visit(node)
        if is_test:
            node.value = _hook("dropped_test", node, node.value)
        elif isinstance(node.value, ast.Call | ast.GeneratorExp):
            node.value = _hook("dropped", node, node.value)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        """A pattern must be a literal or an attribute."""
        value = self.visit(node.value)
        if isinstance(value, ast.Call) or any(isinstance(part, ast.Call) for part in ast.walk(value)):
            node.value = ast.Attribute(_hook("holding", node, value), "value", ast.Load())
        return node

    def visit_MatchMapping(self, node: ast.MatchMapping) -> ast.pattern:
        node.patterns = [self.visit(pattern) for pattern in node.patterns]
        return node

    def visit_MatchClass(self, node: ast.MatchClass) -> ast.pattern:
        node.patterns = [self.visit(pattern) for pattern in node.patterns]
        node.kwd_patterns = [self.visit(pattern) for pattern in node.kwd_patterns]
        return node


def _reads_as(text: str, value: complex) -> bool:
    try:
        return type(value)(text) == value
    except ValueError:
        return False
