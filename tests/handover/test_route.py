"""How our lines reach the real binary."""

import pytest


@pytest.mark.parametrize("rule", ["set: {batch_name: ours}", "set: {+JobBatchName: ours}"])
@pytest.mark.parametrize("words", [[], ["-append", "+X = 1"]])
def test_a_rule_beats_the_option_batch_name(each_site, rule, words):
    each_site.install("version: 2", f"rules: [{{name: r, match: {{job: {{arguments: 2}}}}, {rule}}}]")
    job = "executable = a\nqueue arguments in (1 2 3)\n"
    result = each_site.submit(job, *words, "-batch-name", "my own", "-batch-id", "7", *words)
    assert (result.values("JobBatchName"), result.err) == (["my own", "ours", "my own"], "")
    assert result.values("JobBatchId") == ["7"] * 3
