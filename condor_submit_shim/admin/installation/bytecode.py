"""Writes the cache that preload.py loads. It runs in the launcher's own Python, with nothing installed."""

from __future__ import annotations

import ast
import compileall
import importlib
import marshal
import os
import sys
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType

from ...preload import CACHE, PACKAGE, ROOT, ROUTINE, stamp

# Beyond what `shim` imports: the parts that nearly every policy has.
_USUAL_PARTS = ("actions.set", "actions.accounting", "actions.provenance", "conditions.executable")
# The first item of the routine file. Installed launchers run it, with `cache` for the file's content
# and their own PACKAGE, and expect `main` or an exception. That much no release may change.
_START = f"""
import sys
_, stamps, entries = cache
preload = type(sys)("{PACKAGE}.preload")
path, code = entries[preload.__name__]
preload.__file__ = PACKAGE + "/" + path
exec(code, vars(preload))
main = preload.start(preload, stamps, entries)
"""
_LINE_TABLE = "co_linetable" if sys.version_info >= (3, 10) else "co_lnotab"


def save() -> None:
    """Needs a fresh interpreter, whose sys.modules can tell what a routine submission imports."""
    compileall.compile_dir(f"{ROOT}/{PACKAGE}", quiet=2)
    paths = {_name(path): str(path.relative_to(ROOT)) for path in sorted(Path(ROOT, PACKAGE).rglob("*.py"))}
    stamps = {name: (path, stamp(path)) for name, path in paths.items()}
    made_from = Path(CACHE, "made-from")
    if made_from.exists() and made_from.read_bytes() == _inventory(stamps):
        return

    for name in ("shim", "decide.stamping", *(f"rules.{part}" for part in _USUAL_PARTS)):
        importlib.import_module(f"{PACKAGE}.{name}")
    files: dict[str, dict[str, tuple[str, CodeType]]] = {}
    for name, path in paths.items():
        if not name.startswith(f"{PACKAGE}.admin") and (code := _compiled(name, paths)):
            files.setdefault(ROUTINE if name in sys.modules else name, {})[name] = path, code
    os.makedirs(CACHE, exist_ok=True)
    for file, entries in files.items():
        start = compile(_START, "start", "exec", dont_inherit=True) if file == ROUTINE else None
        _write(Path(CACHE, file), marshal.dumps((start, [stamps[name] for name in entries], entries)))
    _write(made_from, _inventory(stamps))


def _name(path: Path) -> str:
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def _inventory(sources: object) -> bytes:
    """It changes with any source, and with any file of the cache."""
    files = [Path(CACHE, ROUTINE), *sorted(Path(CACHE).glob(f"{PACKAGE}.*"))]
    return ascii((sources, [stamp(os.path.relpath(file, ROOT)) for file in files if file.exists()])).encode()


def _write(path: Path, content: bytes) -> None:
    (temporary := path.with_name(f".{os.getpid()}")).write_bytes(content)
    temporary.replace(path)


def _compiled(name: str, paths: dict[str, str]) -> CodeType | None:
    source = Path(ROOT, paths[name]).read_bytes()
    if b"@dataclass" in source:  # it needs its annotations
        return None
    package = name if paths[name].endswith("/__init__.py") else name.rpartition(".")[0]
    tree = ast.fix_missing_locations(_Lean(package, paths).visit(ast.parse(source)))
    return _without_lines(compile(tree, paths[name], "exec", dont_inherit=True, optimize=2))


def _without_lines(code: CodeType) -> CodeType:
    """Line numbers are a fifth of the bytecode, and a submission never prints a traceback."""
    constants = tuple(
        _without_lines(constant) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    )
    return code.replace(co_consts=constants, **{_LINE_TABLE: b""})  # type: ignore[arg-type]


class _Lean(ast.NodeTransformer):
    """Takes out what only type checkers read, and the import machinery between our own modules."""

    def __init__(self, package: str, modules: dict[str, str]) -> None:
        self.package = package
        self.modules = modules

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], self.visit(node.value)) if node.value else ast.Pass()

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return node.orelse or ast.Pass() if ast.unparse(node.test) == "TYPE_CHECKING" else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | list[ast.stmt]:
        if node.module == "__future__":
            return []
        if not node.level:
            return node
        source = resolve_name("." * node.level + (node.module or ""), self.package)
        lines = [f"{name.asname or name.name} = {self._look_up(source, name.name)}" for name in node.names]
        return ast.parse("\n".join(lines)).body

    def _look_up(self, source: str, name: str) -> str:
        if (module := f"{source}.{name}") in self.modules:
            return f"__modules__[{module!r}]"
        return f"__modules__[{source!r}].{name}"
