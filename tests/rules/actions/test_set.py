import pytest

from support.harness import ME

JOB = "executable = a\nqueue\n"


def test_values_keep_their_types(each_site):
    each_site.install(
        r"""
        submit_host: ap1.example.org
        rules:
          - name: r
            set:
              +Text: 'say "$(hi)" \ {{user}} on {host}'
              +Digits: "007"
              +Number: 7
              +Real: 0.5
              +Yes: true
              +Sum: {expr: Number + 1}
              log: "{user}.$(Cluster).log"
              should_transfer_files: YES
        """
    )
    ad = each_site.submit(JOB).ad
    assert ad.value("Text") == 'say "$(hi)" \\ {user} on ap1.example.org'
    assert [ad.value(name) for name in ("Digits", "Number", "Real", "Yes", "Sum")] == ["007", 7, 0.5, True, 8]
    assert ad.value("UserLog").endswith(f"/{ME.user}.1.log") and ad.value("ShouldTransferFiles") == "YES"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("request_memory = 1\nqueue", []),
        ("RequestMemory = 1\nqueue", []),
        ("+RequestMemory = 1\nqueue", []),
        ("m = 1\nrequest_memory = $(m)\nqueue", []),
        ("queue request_memory in (1)", []),
        ("SUBMIT.request_memory = 1\nqueue", []),
        ("queue", ["-a", "request_memory = 1"]),
    ],
)
def test_set_beats_every_spelling_and_default_yields_to_it(each_site, lines, words):
    for action, expected in (("set", 2048), ("default", 1)):
        each_site.install(f"rules: [{{name: r, {action}: {{request_memory: 2GB}}}}]")
        result = each_site.submit(f"executable = a\n{lines}\n", *words)
        assert (result.values("RequestMemory"), result.err) == ([expected], "")
    assert each_site.submit(JOB).values("RequestMemory") == [2048]


@pytest.mark.several_queues
def test_a_later_if_sees_the_users_values(each_site):
    each_site.install("rules: [{name: r, set: {+X: 1}}]")
    result = each_site.submit(f"{JOB}if defined MY.X\narguments = fooled\nendif\nqueue\n")
    assert result.values("X") == [1, 1] and "fooled" not in str(result.ads)
