import pytest

JOB = "executable = a\n{}\nqueue\n"


def on(program, actions):
    return f"{{name: {program}, match: {{executable: {program}}}, {actions}}}"


def rules(*rules):
    return f"rules: [{', '.join(rules)}]"


MACHINE = {"Cpus": 8, "GPUs": 1, "Fpgas": 1, "FileSystemDomain": "other", "Memory": 4000}


@pytest.mark.parametrize(
    ("clause", "fits", "too_much"),
    [
        ("TARGET.Cpus <= 16", "request_cpus = 8", "request_cpus = 12"),
        ("cpus <= 16", "request_cpus = 4 + 4", "request_cpus = 6 + 6"),
        ("Cpus <= 16", "+RequestCpus = 8", "+RequestCpus = 12"),
        ("TARGET.GPUs < 4", "request_gpus = 1", "request_gpus = 2"),
        ("Fpgas < 4", "request_fpgas = 1", "request_fpgas = 2"),
        ("TARGET.Memory > 1 && Disk > 1", "request_memory = 4000", "request_memory = 4001"),
        ('TARGET.FileSystemDomain != "x"', "", "should_transfer_files = no"),
        ("HasFileTransfer =!= 7", "", "should_transfer_files = no"),
        (
            "Cpus <= 16",
            "extra =\n+Requirements = $(extra)",
            "extra =\n+Requirements = $(extra)\nrequest_cpus = 12",
        ),
    ],
)
def test_a_default_clause_is_kept(each_site, clause, fits, too_much):
    each_site.install(f"rules: [{{name: r, require: '({clause}) && Banned =!= true'}}]")
    result = each_site.submit(JOB.format(fits))
    assert (result.ad.runs(**MACHINE), result.err) == ({"linux": "a"}, "")
    assert (
        result.ad.runs(**MACHINE, Banned=True)
        == {}
        == each_site.submit(JOB.format(too_much)).ad.runs(**MACHINE)
    )


def test_a_default_clause_that_the_user_has_lifted_stays_lifted(site):
    site.install("rules: [{name: r, require: TARGET.Cpus <= 16}]")
    ad = site.submit(JOB.format("request_cpus = 12\nrequirements = Cpus > 2")).ad
    assert (ad.runs(Cpus=8), ad.runs(Cpus=17)) == ({"linux": "a"}, {})


@pytest.mark.parametrize("hidden", ["x = 1", "requirements = Red", "+Requirements = Red"])
@pytest.mark.several_queues
def test_each_statement_gets_its_own_clause_once_beside_a_command(each_site, hidden):
    each_site.install(rules("{name: all, require: Ours}", on("b", "require: OnlyB")))
    statements = "".join(f"executable = {it}\nuniverse = vanilla\nqueue\n" for it in "aba")
    result = each_site.submit(f"include command : echo {hidden}\n{statements}")
    counts = [[ad["Requirements"].count(word) for word in ("Ours", "OnlyB", "Red")] for ad in result.ads]
    assert counts == [[1, only_b, "Red" in hidden] for only_b in (0, 1, 0)]
