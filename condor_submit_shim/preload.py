"""Loads the modules of a routine submission from one cache file.

Importing forty small modules one by one takes longer than all the rest of the shim. The cache is
to them what a .pyc file is to one module: if it is missing or stale, plain imports do the job.
"""

import marshal
import posix
import sys

_PACKAGE = "condor_submit_shim"
# Beyond what `shim` imports: every check, and the parts that nearly every policy has.
_PARTS = {"actions": ("set", "accounting", "provenance"), "conditions": ("executable",)}
_ROOT = __file__.rpartition(f"/{_PACKAGE}/")[0]
CACHE = f"{_ROOT}/{_PACKAGE}/__pycache__/preload.{sys.implementation.cache_tag}.cache"


def preload() -> None:
    try:
        with open(CACHE, "rb", buffering=0) as file:
            entries = marshal.loads(file.read())
        if any(_stamp(f"{_ROOT}/{path}") != stamp for _, path, stamp, _ in entries):
            return
    except (OSError, EOFError, TypeError, ValueError):
        return
    for name, path, _, _ in entries:
        module = sys.modules[name] = type(sys)(name)
        module.__file__, module.__package__ = f"{_ROOT}/{path}", name.rpartition(".")[0]
        if path.endswith("/__init__.py"):
            module.__path__, module.__package__ = [module.__file__.rpartition("/")[0]], name
    for name, _, _, code in entries:  # a package can come after its own modules, which it imports
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, sys.modules[name])
        exec(code, sys.modules[name].__dict__)


def _stamp(path: str) -> tuple[int, int]:
    status = posix.stat(path)
    return status.st_mtime_ns, status.st_size


def _compile_lean(source: bytes, path: str) -> object:
    """Without docstrings and annotations, which nothing reads at run time."""
    import ast

    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            node.body = [ast.copy_location(ast.Pass(), node)]
    return compile(tree, path, "exec", dont_inherit=True, optimize=2)


def save() -> None:
    """Needs a fresh interpreter, where sys.modules lists each module after those that it imports."""
    import os

    known = set(sys.modules)
    __import__(f"{_PACKAGE}.shim")
    rules = sys.modules[f"{_PACKAGE}.rules"]
    for kind, names in {**_PARTS, "checks": rules.checks.CHECKS}.items():
        for name in names:
            rules.parts.load(kind, name)
    entries = []
    for name, module in list(sys.modules.items()):
        if name.startswith(_PACKAGE) and name not in known and (path := module.__file__):
            with open(path, "rb") as source:
                code = _compile_lean(source.read(), path)
            entries.append((name, os.path.relpath(path, _ROOT), _stamp(path), code))
    with open(temporary := f"{CACHE}.{os.getpid()}", "wb") as file:
        marshal.dump(entries, file)
    os.replace(temporary, CACHE)
