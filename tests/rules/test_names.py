import pytest

from support.harness import admin
from support.transforms import Export

JOB = 'executable = a\n+Key = "{}"\nqueue\n'


@pytest.mark.parametrize(
    ("condition", "table"),
    [
        ("user", "[Bob, cy]"),
        ("user", "{bob: '', cy: 0}"),
        ("group", "[x, Lattice]"),
        ("group", "{lattice: ''}"),
    ],
)
def test_users_and_groups_in_a_table(site, condition, table):
    site.install(
        f"""
        version: 2
        tables: {{t: {table}}}
        rules: [{{name: r, match: {{{condition}: {{in: t}}}}, set: {{+Listed: true}}}}]
        tests: [{{user: bob, groups: [theory, lattice], submit: queue, expect: {{Listed: true}}}}]
        """
    )
    assert site.submit(JOB.format("")).ad.value("Listed") is None
    assert ", not in t" in admin("explain", "job.sub").out
    schedd = Export(site, "ann: theory\nbob: theory, lattice\n")
    assert [schedd.submit(JOB.format(""), owner=it).value("Listed") for it in ("ann", "bob")] == [None, True]
