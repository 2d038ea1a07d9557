import os

import pytest


def test_a_wrapper_is_never_handed_its_own_name(each_site):
    each_site.install("rules: [{name: wrap, set: {executable: other, arguments: $(executable), +X: 1}}]")
    for lines, expected in {"": ("other", "a"), "include command : echo x = 1": ("a", None)}.items():
        ad = each_site.submit(f"executable = a\n{lines}\nqueue\n").ad
        assert (os.path.basename(ad.value("Cmd")), ad.value("Args"), ad.value("X")) == (*expected, 1)
    assert each_site.records[-1]["warnings"] == [
        "the shim cannot know what $(executable) stands for in arguments [wrap]"
    ]


def test_a_value_can_extend_its_own_unknown_text(each_site):
    each_site.install("rules: [{name: r, set: {arguments: $(arguments) -v}}]")
    result = each_site.submit("executable = a\ninclude command : echo arguments = own\nqueue\n")
    (doubt,) = each_site.records[-1]["warnings"]
    assert result.values("Args") == ["own -v"] and doubt.endswith("which would beat arguments [r]")


@pytest.mark.several_queues
def test_a_change_that_could_not_be_taken_back_is_not_made(each_site):
    each_site.install("rules: [{name: r, match: {executable: a}, set: {+X: 1}}]")
    result = each_site.submit("include command : echo +X = 2\nexecutable = a\nqueue\nexecutable = b\nqueue\n")
    assert (result.values("X"), each_site.records[-1]["event"]) == ([2, 2], "fault")
