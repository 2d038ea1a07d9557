import pytest

from support.harness import admin, admin_json

JOB = "executable = a\nqueue\n"


def test_reload_puts_an_edit_in_force(site):
    site.install().write_policy("rules: [{name: r, set: {+New: 1}}]")
    assert site.submit(JOB).values("New") == [None]
    assert admin("reload").status == 0
    assert site.submit(JOB).values("New") == [1]


LARGE = "version: 2\ntables: {names: work/names.txt}\nrules: [{name: r, unless: {job: {+X: {in: names}}}, warn: m}]"


def with_a_large_table(site):
    site.write("names.txt", "".join(f"name{number}\n" for number in range(5000)))
    site.write_policy(LARGE)
    return ["install", "--policy", site.policy]


def test_with_nothing_to_do_nothing_is_written(each_site):
    def stamps():
        return {path: (path.lstat().st_ino, path.lstat().st_mtime_ns) for path in each_site.bin.iterdir()}

    install = with_a_large_table(each_site)
    status, first = admin_json(*install)
    before = stamps()
    assert (status, first["changed"], first["failure"], len(before)) == (0, True, None, 5)
    assert admin_json(*install) == admin_json("reload") == (0, first | {"changed": False})
    assert stamps() == before
    each_site.submit(JOB)
    assert each_site.records[-1]["policy"] == first["policy"]


def test_an_export_counts_as_a_change(site):
    (folder := site.root / "config.d").mkdir()
    site.install(f"version: 2\nexport: {{to: {folder}}}\nrules: [{{name: r, set: {{+X: 1}}}}]")
    assert admin_json("reload")[1]["changed"] is False
    min(folder.iterdir()).unlink()
    assert [admin_json("reload")[1]["changed"] for _ in "12"] == [True, False]


def table_file(site):
    return next(site.bin.glob("*.table-*"))


DRIFTS = {
    "an edit": lambda site: site.write_policy(LARGE + "\nmode: observe"),
    "an edited table": lambda site: site.write("names.txt", "one\n"),
    "a setting": lambda site: site.configure("DEFAULT_UNIVERSE = local"),
    "a damaged copy": lambda site: site.state.write_text("x"),
    "a closed copy": lambda site: site.state.chmod(0o600),
    "a damaged table": lambda site: table_file(site).write_text("x"),
    "a closed table": lambda site: table_file(site).chmod(0o600),
}
LAUNCHER_DRIFTS = {
    "an upgrade": lambda site: site.upgrade(site.real),
    "a closed launcher": lambda site: site.front.chmod(0o700),
}


@pytest.mark.parametrize("drift", DRIFTS | LAUNCHER_DRIFTS)
def test_whatever_has_drifted_is_changed_once(site, drift):
    assert admin(*with_a_large_table(site)).status == 0
    (DRIFTS | LAUNCHER_DRIFTS)[drift](site)
    command = "reload" if drift in DRIFTS else "install"
    assert [admin_json(command)[1]["changed"] for _ in "12"] == [True, False]
    assert admin("doctor").status == 0
