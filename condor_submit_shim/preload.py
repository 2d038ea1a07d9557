"""Loads the shim's modules from a cache, which admin/installation/bytecode.py writes.

Importing sixty small modules one by one takes longer than all the rest of the shim. So one file
holds those of a routine submission, and each of the others has a file that needs no search. The
cache is to them what a .pyc file is to one module: if it is missing or stale, plain imports do the job.
"""

import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

    Stamps = list[tuple[str, tuple[int, int]]]  # of source files
    Entries = dict[str, tuple[str, CodeType]]  # the source file and the code of each module

PACKAGE = "condor_submit_shim"
ROOT = __file__.rpartition(f"/{PACKAGE}/")[0]
CACHE = f"{ROOT}/{PACKAGE}/__pycache__/preload.{sys.implementation.cache_tag}"
ROUTINE = "routine"

_waiting: "Entries" = {}  # read from the cache, and not run yet


def start(this: "ModuleType", stamps: "Stamps", entries: "Entries") -> "Any":
    """`shim.main`, for a launcher that has read the routine file, and run this module from there."""
    if not _accept(stamps, entries):
        raise ImportError("the cache is stale")
    modules.use_cache = True
    _run(PACKAGE, *_waiting.pop(PACKAGE))
    sys.modules[__name__] = vars(modules[PACKAGE])["preload"] = this
    return modules[f"{PACKAGE}.shim"].main


class _Modules(dict[str, "Any"]):
    """Our modules by their full names, each loaded when it is first asked for."""

    use_cache = False

    def __missing__(self, name: str) -> "Any":
        parent, _, child = name.rpartition(".")
        package = self[parent] if parent else None
        if name not in sys.modules:
            if name in _waiting or (self.use_cache and _read(name)):
                _run(name, *_waiting.pop(name))
                setattr(package, child, sys.modules[name])
            else:
                __import__(name)
        module = self[name] = sys.modules[name]
        return module


modules = _Modules()


def _read(file_name: str) -> bool:
    """Whether that file of the cache is whole, and its sources are still as they were."""
    try:
        with open(f"{CACHE}/{file_name}", "rb", buffering=0) as file:
            _, stamps, entries = marshal.loads(file.read())
        return _accept(stamps, entries)
    except (OSError, EOFError, TypeError, ValueError):
        return False


def _accept(stamps: "Stamps", entries: "Entries") -> bool:
    for path, then in stamps:
        if stamp(path) != then:
            return False
    _waiting.update(entries)
    return True


def _run(name: str, path: str, code: "CodeType") -> None:
    module = sys.modules[name] = type(sys)(name)
    module.__file__, module.__package__ = f"{ROOT}/{path}", name.rpartition(".")[0]
    if path.endswith("/__init__.py"):
        module.__path__, module.__package__ = [module.__file__.rpartition("/")[0]], name
    vars(module)["__modules__"] = modules
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        modules.pop(name, None)
        raise


def stamp(path: str) -> tuple[int, int]:
    status = posix.stat(f"{ROOT}/{path}")
    return status.st_mtime_ns, status.st_size
