"""Imports run one way, those for type checkers and inside functions too. Tests lie like the source."""

import ast
import graphlib
import re

import workspace

PACKAGE = workspace.ROOT / "condor_submit_shim"
# A layer imports only from those after it.
LAYERS = [
    "admin",
    "shim",
    "audit",
    "handover",
    "decide",
    "rules",
    "job",
    "policy",
    "submission",
    "language",
    "classad",
    "base",
    "preload",
]


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix("__init__").rstrip(".")


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}


def imports_of(path):
    """Our own modules by their name within the package, and others by theirs with a ! before it."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [it.name for it in node.names]
            assert not any(name.startswith(PACKAGE.name) for name in names), f"{path}: import it relatively"
            yield from (f"!{name}" for name in names)
        elif isinstance(node, ast.ImportFrom):
            folder = path.parents[node.level - 1].relative_to(PACKAGE).parts
            source = ".".join([*folder, *filter(None, [node.module])])
            for alias in node.names:
                module = f"{source}.{alias.name}".lstrip(".")
                yield module if module in MODULES else source


IMPORTS = {name: set(imports_of(path)) for name, path in MODULES.items()}
OURS = {name: {it for it in imported if it and it[0] != "!"} for name, imported in IMPORTS.items() if name}


def test_no_import_goes_upwards():
    def depth(module):
        return LAYERS.index(module.partition(".")[0])

    assert {name.partition(".")[0] for name in OURS} == set(LAYERS)
    assert [(name, it) for name, imported in OURS.items() for it in imported if depth(it) < depth(name)] == []


def test_the_source_has_no_syntax_that_python_3_9_lacks():
    for path in MODULES.values():
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            assert not isinstance(getattr(node, "slice", None), ast.NamedExpr), path


def test_there_is_no_cycle():
    assert set(graphlib.TopologicalSorter(OURS).static_order()) == set(OURS)  # or it raises, with the cycle


def test_only_base_knows_posix():
    users = {name for name, imported in IMPORTS.items() if imported & {"!posix", "!_stat"}}
    assert {name.partition(".")[0] for name in users} == {"base", "preload"}


def test_there_is_one_way_to_start_a_program():
    assert {name for name, imported in IMPORTS.items() if "!subprocess" in imported} == {"base.programs"}


def test_below_the_handover_nothing_spells_submit_language():
    spellers = {name for name, imported in OURS.items() if "handover.escaping" in imported}
    assert {name.partition(".")[0] for name in spellers} == {"handover", "admin"}


TESTS = workspace.ROOT / "tests"
ACROSS_THE_SOURCE = ("pool", "project", "promises")


def test_a_test_file_is_named_after_the_module_or_the_package_that_it_tests():
    files = [path.relative_to(TESTS) for path in TESTS.rglob("test_*.py")]
    tested = {".".join([*it.parent.parts, it.stem.removeprefix("test_")]) for it in files}
    assert {name for name in tested if name.partition(".")[0] not in ACROSS_THE_SOURCE} <= MODULES.keys()


def test_no_test_module_imports_another():
    for path in TESTS.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                assert not re.search(r"\btest_|\btests\b", ast.unparse(node)), path
