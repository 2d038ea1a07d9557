JOB = "executable = a\n{}\nqueue\n"


def rules(*rules):
    return f"rules: [{', '.join(rules)}]"


def test_settings_from_the_environment_count_in_any_letter_case(site):
    site.install(
        rules(
            "{name: u, match: {universe: local}, refuse: u}", "{name: s, unless: {schedd: local}, refuse: s}"
        )
    )
    site.record_instead()
    site.write("job.sub", JOB.format(""))
    assert site.run("job.sub").status == 0
    assert "[u]" in site.run("job.sub", env={"_condor_Default_Universe": "local"}).err
    assert "[s]" in site.run("job.sub", env={"_condor_schedd_host": "far"}).err
    assert "[s]" in site.run("-address", "<127.0.0.1:1>", "job.sub").err
