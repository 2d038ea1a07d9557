def test_a_regular_expression_cannot_hang_a_submission(site):
    site.install("rules: [{name: r, match: {job: {+X: {regex: '^(a+)+$'}}}, warn: m}]")
    result = site.submit(
        f'executable = a\n+X = "{"a" * 60}$(n)"\nqueue n in ({" ".join(map(str, range(200)))})\n'
    )
    assert len(result.ads) == 200 and "it takes too long [r]" in site.records[-1]["warnings"][0]
