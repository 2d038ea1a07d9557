import json

from condor_submit_shim.submission.submitter import Submitter

from support.harness import admin

JOB = "executable = a\n{}\nqueue\n"


def test_the_schedd_does_not_expand_a_groups_name(site, monkeypatch):
    site.install(
        """
        rules:
          - name: r
            accounting: {group: "g_{group}"}
            set: {+G: "{group}", +Live: "$$(OpSys)", +E: {expr: 'size("a{group}")'}, arguments: "{group}"}
        """
    )
    monkeypatch.setattr(Submitter, "current", lambda: Submitter("u", ["x$$(OpSys)"]))
    site.write("job.sub", JOB.format(""))
    ad = site.dry_run(
        *json.loads(admin("explain", "--json", "--", "job.sub").out)["command"][1:], bare=True
    ).ad
    assert [ad.value(it) for it in ("AccountingGroup", "G", "E")] == ["g_x$$(OpSys).u", "x$$(OpSys)", 11]
    assert {name: text for name, text in ad.items() if "$$(" in text} == {
        "Live": '"$$(OpSys)"',
        "Args": '"x$$(DOLLARDOLLAR)(OpSys)"',
    }
