import pytest

from condor_submit_shim.base import limits

JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: all, set: {+All: 1}}, {name: some, match: {executable: a}, set: {+Some: 1}}]"


PAST_A_LIMIT = {
    "include cycle": "include : job.sub\n",
    "include fan-out": "include : 0.inc\n",
    "self-doubling macro": "x = x\n" + "x = $(x)$(x)\n" * 60,
    "doubling macros": "".join(f"m{n} = $(m{n + 1})$(m{n + 1})\n" for n in range(60))
    + "executable = $(m0)\n",
    "circular macros": "x = $(y)\ny = $(x)\nexecutable = $(x)\n",
    "circular functions": "x = $INT(x)$INT(x)$INT(x)\nexecutable = $(x)\n",
    "multiplying functions": "".join(f"m{n} = {f'$SUBSTR(m{n + 1},0,0)' * 99}\n" for n in range(9))
    + "executable = $(m0)\n",
    "numbered jobs": "executable = p$(Process)\nqueue 1000000000\n",
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(site, name):
    for number in range(15):
        site.write(f"{number}.inc", f"include : {number + 1}.inc\n" * 4 * (number < 14))
    site.write("job.sub", PAST_A_LIMIT[name] + "queue\n")
    site.install(RULES).record_instead()  # the real binary would not return from some of these
    assert site.run("job.sub").out == "-append\0MY.All = 1\0job.sub\0"
    assert site.records[-1]["event"] == "fault"
    result = site.install(RULES, "on_error: refuse").run("job.sub")
    assert (result.status, result.out) == (1, "") and "refused: the shim cannot" in result.err


@pytest.mark.slow
def test_an_oversized_description_reaches_the_real_binary_whole(site):
    text = ("#" * 1023 + "\n") * (limits.FILE_BYTES // 1024 + 200) + JOB
    site.install(RULES)
    for result in (site.dry_run("-terse", "-", input=text), site.submit(text.encode())):
        assert (result.ad.value("All"), result.ad.value("Some")) == (1, None)
    assert all("larger than 64 MiB" in record["warnings"][0] for record in site.records)


def test_rows_that_no_rule_reads_are_not_read(site):
    site.install().record_instead()
    with site.write("rows", "").open("w") as file:
        file.truncate(limits.FILE_BYTES + 1)  # reading it would be a fault
    site.write(
        "job.sub",
        "executable = a\narguments = $(x)\nrequirements = Name == $(x)\nqueue 1000000 x from rows\n",
    )
    assert site.run("job.sub").status == 0 and site.records[-1]["event"] == "handed-over"
