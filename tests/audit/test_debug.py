NO_B = "{name: no-b, mandatory: true, match: {executable: b}, refuse: not b}"


def test_a_debug_trace_that_cannot_be_written_changes_nothing(site):
    site.install(f"rules: [{NO_B}, {{name: r, match: {{executable: a}}, set: {{+X: 1}}}}]")
    with open("/dev/full", "w") as full:
        assert site.submit("executable = b\nqueue\n", "--shim-debug", stderr=full).status == 1
        assert site.submit("executable = a\nqueue\n", "--shim-debug", stderr=full).values("X") == [1]


JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: all, set: {+All: 1}}, {name: some, match: {executable: a}, set: {+Some: 1}}]"


def test_the_debug_trace(site):
    result = site.install(RULES).submit(JOB, "--shim-debug")
    assert "condor-submit-shim: change key='+Some' value='1' rules=['some:1']\n" in result.err
    assert result.out == site.submit(JOB).out
