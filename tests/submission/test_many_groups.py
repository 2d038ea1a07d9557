import grp

import pytest

from condor_submit_shim.submission import many_groups


@pytest.mark.parametrize(
    ("sources", "is_read"),
    [
        ("files", True),
        ("files [SUCCESS=merge] sss", True),
        ("files [SUCCESS=continue] sss", False),
        ("sss files", False),
    ],
)
def test_the_group_file_is_read_only_where_it_has_the_first_word(tmp_path, monkeypatch, sources, is_read):
    (tmp_path / "NSSWITCH").write_text(f"passwd: files\n#group: ldap\ngroup:  {sources}\n")
    (tmp_path / "GROUPS").write_text("one:x:7:a,b\n\n#no:x:8:\n+:::\nlater:x:7:\nbad:x:y:\ntwo words:x:9:")
    for name in ("NSSWITCH", "GROUPS"):
        monkeypatch.setattr(many_groups, name, str(tmp_path / name))
    assert many_groups.local_names() == ({7: "one", 9: "two words"} if is_read else {})


def test_the_group_file_agrees_with_the_c_library(tmp_path, monkeypatch):
    (tmp_path / "switch").write_text("group: files\n")
    monkeypatch.setattr(many_groups, "NSSWITCH", str(tmp_path / "switch"))
    names = many_groups.local_names()
    assert names and names == {gid: grp.getgrgid(gid).gr_name for gid in names}
