import ast
import string

from condor_submit_shim.base import reasons

import workspace


def test_every_reason_is_used_and_gets_the_fields_that_it_names():
    used = set()
    for path in (workspace.ROOT / "condor_submit_shim").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Unsure" and path.name != "errors.py":
                used.add(name := ast.unparse(node.args[0]).removeprefix("reasons."))
                named = {
                    field for _, field, _, _ in string.Formatter().parse(getattr(reasons, name)) if field
                }
                given = {keyword.arg for keyword in node.keywords}
                assert given == named or (None in given and given - {None} < named), (path, name)
    assert used == set(filter(str.isupper, vars(reasons)))
