"""The table of commands, held against the real binary."""

import pytest

from condor_submit_shim.language.commands import canonical, command_for, is_htcondors_own

from support import samples

PARTS = 4
# HTCondor 25.7 does not have these yet, or accepts them and sets nothing.
NO_ATTRIBUTE_HERE = {
    "submit_event_notes_attrs",
    "transfer_common_input",
    "ec2_iam_profile_name",
    "copy_to_spool",
}


def ad_of(site, *lines):
    result = site.submit("\n".join(["executable = a", *lines, "queue\n"]), "-disable", bare=True)
    return {name.lower(): text for ad in result.ads for name, text in ad.items()}


@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.slow
def test_each_row(site, part):
    samples.prepare(site)
    without_attribute, wrong = set(), []
    for command in samples.COMMANDS[part::PARTS]:
        value, names = samples.values_of(command)[0], [it[3:].lower() for it in command.attributes]
        context = [
            line
            for line in samples.context_of(command).split("\n")
            if not line.startswith(f"{command.name} ")
        ]
        ad = ad_of(site, *context, f"{command.name} = {value}")
        assert [name for name in ad if not is_htcondors_own(f"MY.{name}")] == [], command.name
        if names and not ad.keys() & names:
            without_attribute.add(command.name)
            continue
        if (expression := command.as_expression(value)) is not None and command.name != "requirements":
            wrong += [(command.name, ad[names[0]])] * (ad[names[0]].removesuffix(".0") != expression)
        for spelling in command.spellings[1:]:
            if canonical(spelling) != command.name or (
                command.name != "executable" and ad_of(site, *context, f"{spelling} = {value}") != ad
            ):
                wrong.append((command.name, spelling))
    assert (wrong, without_attribute) == (
        [],
        NO_ATTRIBUTE_HERE & {it.name for it in samples.COMMANDS[part::PARTS]},
    )


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("MY.args", "arguments"),
        ("MY.AccountingGroup", "accounting_group"),
        ("my.RequestFpgas", "request_fpgas"),
        ("MY.Out", "output"),
    ],
)
def test_an_attribute_leads_to_its_usual_command(key, name):
    assert command_for(key).name == name


@pytest.mark.parametrize("key", ["MY.Project", "MY.", "project", "request_x", "", "input text"])
def test_other_keys_lead_nowhere(key):
    assert command_for(key) is None
