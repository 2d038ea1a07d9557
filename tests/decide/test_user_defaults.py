import pytest

JOB = "executable = a\n{}\nqueue\n"


def defaults(site, text):
    path = site.root / ".config/condor-submit-shim/defaults"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.several_queues
def test_a_users_defaults_hold_job_by_job_and_rules_see_them(each_site):
    each_site.install(
        """
        version: 2
        user_defaults: true
        rules:
          - {name: seen, match: {job: {+Project: mine}}, set: {+Seen: "{job.request_memory}"}}
          - {name: site, default: {request_memory: 1, priority: 3}, append: {environment: {B: 2}}}
        """
    )
    defaults(
        each_site,
        '\ufeff# mine\r\n\r\nRequestMemory = 2GB\r\n+Project = "mine"\r\nenvironment = A=$(Process)\r\n',
    )
    result = each_site.submit('executable = a\nqueue\n+RequestMemory = 5\nqueue\n+Project = "other"\nqueue\n')
    assert [result.values(it) for it in ("RequestMemory", "Project", "Seen", "JobPrio")] == [
        [2048, 5, 5],
        ["mine", "mine", "other"],
        [2048, 5, None],
        [3, 3, 3],
    ]
    assert [sorted(it.split()) for it in result.values("Environment")] == [
        [f"A={n}", "B=2"] for n in range(3)
    ]
    assert each_site.submit(JOB.format(""), "--no-shim").ad.value("Project") is None
    assert each_site.switch_to("user_defaults: false").submit(JOB.format("")).ad.value("Project") is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("request_memroy = 1", "request_memroy is no submit command; did you mean request_memory?"),
        ("Project = x", "Project is no submit command; for an attribute, begin it with +"),
        ("queue 5", "this is not a `key = value` line"),
        ('+P = "x', "a string's closing quote is missing"),
        ("request_memory = 3GB  # large", "a comment needs a line of its own"),
        ("request_memory = \\", "a value must fit on one line"),
        ('queue 5\r+P = "a #é"\r+Q = X is undefined', "this is not a `key = value` line"),
        *(
            (f"+P = {text}", 'put text in plain double quotes, as in +Name = "text"')
            for text in ("two words", "'x'", "\u201cx\u201d", "/data")
        ),
    ],
)
def test_a_mistake_in_the_defaults_is_named_with_its_line(site, line, message):
    path = defaults(site, f"priority = 4\n{line}\n")
    result = site.install("user_defaults: true").on_terminal(JOB.format(""))
    assert (result.ad["JobPrio"], result.err) == (
        "4",
        f"condor_submit: warning: {path}:2: {message} [user_defaults]\n",
    )
    refused = site.switch_to("user_defaults: true\non_error: refuse").submit(JOB.format(""))
    assert refused.status == 1 and f"{path}:2: {message}" in refused.err
