"""Writes the cache that preload.py loads. It runs in the launcher's own Python, with nothing installed."""

from __future__ import annotations

import ast
import compileall
import importlib
import marshal
import os
import sys
from importlib.util import resolve_name

from ...preload import CACHE, PACKAGE, ROOT, stamp

# Beyond what `shim` imports: the parts that nearly every policy has.
_PARTS = {"actions": ("set", "accounting", "provenance"), "conditions": ("executable",)}


def save() -> None:
    """Needs a fresh interpreter, where sys.modules lists each module after those that it imports."""
    compileall.compile_dir(f"{ROOT}/{PACKAGE}", quiet=2)
    known = set(sys.modules)
    importlib.import_module(f"{PACKAGE}.shim")
    rules = sys.modules[f"{PACKAGE}.rules"]
    for kind, names in _PARTS.items():
        for name in names:
            rules.parts.load(kind, name)
    entries = []
    for name, module in list(sys.modules.items()):
        if name.startswith(PACKAGE) and name not in known and (path := module.__file__):
            with open(path, "rb") as source:
                tree = _Lean(module.__package__ or "").visit(ast.parse(source.read()))
            code = compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True, optimize=2)
            entries.append((name, os.path.relpath(path, ROOT), stamp(path), code))
    with open(temporary := f"{CACHE}.{os.getpid()}", "wb") as file:
        marshal.dump(entries, file)
    os.replace(temporary, CACHE)


class _Lean(ast.NodeTransformer):
    """Takes out what only type checkers read, and the import machinery between our own modules."""

    def __init__(self, package: str) -> None:
        self.package = package

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], self.visit(node.value)) if node.value else ast.Pass()

    def visit_If(self, node: ast.If) -> ast.AST:
        return ast.Pass() if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | list[ast.stmt]:
        if node.module == "__future__":
            return []
        if not node.level or node.col_offset:  # one inside a function may be of a module outside the cache
            return node
        source = resolve_name("." * node.level + (node.module or ""), self.package)
        lines = [f"{it.asname or it.name} = __modules__[{source!r}].{it.name}" for it in node.names]
        return ast.parse("\n".join(lines)).body
