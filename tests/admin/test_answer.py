import pytest

from support.harness import admin_json, assert_tagged

JOB = "executable = a\nqueue\n"


@pytest.mark.parametrize("command", ["install", "reload", "check"])
def test_a_failure_is_json_too(site, command):
    site.install().policy.write_text("version: 2\nrulez: []\n")
    status, answer = admin_json(command)
    ((file, line, message),) = (it.values() for it in answer["errors"])
    assert (status, file, line, answer["warnings"]) == (1, str(site.policy), 2, [])
    assert "unknown key rulez" in message and answer["ok" if command == "check" else "changed"] is False
    assert_tagged(site.submit(JOB))
