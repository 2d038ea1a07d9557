"""Loads the modules of a routine submission from one cache file.

Importing sixty small modules one by one takes longer than all the rest of the shim. The cache is
to them what a .pyc file is to one module: if it is missing or stale, plain imports do the job.
admin/installation/bytecode.py writes it.
"""

import marshal
import posix
import sys

PACKAGE = "condor_submit_shim"
ROOT = __file__.rpartition(f"/{PACKAGE}/")[0]
CACHE = f"{ROOT}/{PACKAGE}/__pycache__/preload.{sys.implementation.cache_tag}.cache"


def preload() -> None:
    try:
        with open(CACHE, "rb", buffering=0) as file:
            entries = marshal.loads(file.read())
        for _, path, then, _ in entries:
            if stamp(f"{ROOT}/{path}") != then:
                return
    except (OSError, EOFError, TypeError, ValueError):
        return
    modules = sys.modules
    for name, path, _, _ in entries:
        module = modules[name] = type(sys)(name)
        module.__file__, module.__package__ = f"{ROOT}/{path}", name.rpartition(".")[0]
        if path.endswith("/__init__.py"):
            module.__path__, module.__package__ = [module.__file__.rpartition("/")[0]], name
    for name, _, _, code in entries:  # a package can come after its own modules, which it imports
        parent, _, child = name.rpartition(".")
        setattr(modules[parent], child, modules[name])
        vars(modules[name])["__modules__"] = modules
        exec(code, vars(modules[name]))


def stamp(path: str) -> tuple[int, int]:
    status = posix.stat(path)
    return status.st_mtime_ns, status.st_size
