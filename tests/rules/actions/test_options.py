def test_an_option_counts_for_the_other_rules_too(site):
    site.install(
        "platforms: {arm: {opsys: LINUX, arch: aarch64}, x86: {opsys: LINUX, arch: X86_64}}",
        "rules: [{name: b, builds: {arm: a, x86: b}}, {name: o, match: {executable: b}, options: -spool}]",
    )
    result = site.submit("executable = $(e)\nqueue e in a b\n")
    assert (result.values("JobStatus"), [ad.runs() for ad in result.ads]) == ([5, 5], [{"arm": "a"}] * 2)
