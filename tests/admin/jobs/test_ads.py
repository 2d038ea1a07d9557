"""What `--ads` reads."""

import pytest

from support.harness import admin, admin_json
from support.job_ads import POLICY, as_json, as_long, from_bindings, queued

FORMS = {
    "history file": lambda ads: as_long(ads, after='*** Offset = 0 ClusterId = 1 ProcId = 0 Owner = "x"\n'),
    "json": as_json,
    "two outputs of json": lambda ads: as_json(ads)[:-2].replace("\n,\n", "\n]\n[\n", 1) + "]\n",
    "saved on Windows": lambda ads: "\ufeff" + as_long(ads).replace("\n", "\r\n"),
    "with a title and empty lines": lambda ads: (
        "\n\n-- Schedd: ap1 : <127.0.0.1:9618>\n\n" + as_long(ads, "\n\n\n")
    ),
    "no last line break": lambda ads: as_long(ads).rstrip(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_report(site, form):
    site.install(POLICY)
    ads = [queued(site, "request_memory = 9GB"), from_bindings(site, "request_memory = 9GB"), queued(site)]
    clean = admin_json("report", "--ads", site.write("clean", as_long(ads)))
    assert admin_json("report", "--ads", site.write("other", FORMS[form](ads).encode())) == clean
    assert clean[1]["jobs"] == 3 and len(clean[1]["unmet"]) == 3


@pytest.mark.parametrize("form", [as_long, as_json])
def test_a_damaged_ad_is_counted_and_the_others_are_read(site, form):
    site.install(POLICY)
    text = form([queued(site), queued(site, RequestMemory="1 +"), queued(site, Owner="7"), queued(site)])
    result = admin("report", "--ads", site.write("ads.txt", text))
    assert result.out.startswith("2 jobs of 1 user") and "2 damaged ads" in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"just words\n", "holds no job's ad"), (b"\0\xff" * 99, "holds no job's ad"), (None, "No such file")],
)
def test_another_file_is_an_error(site, content, message):
    site.install(POLICY)
    result = admin("report", "--ads", site.write("x", content) if content else "x")
    assert result.status == 1 and message in result.err


def test_an_empty_queue_is_no_error(site):
    site.install(POLICY)
    assert admin("report", "--ads", site.write("x", b"")).out.startswith("No jobs in ")
