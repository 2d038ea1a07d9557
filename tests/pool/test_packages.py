"""The .deb against Debian's real condor package, and the .rpm against a stand-in."""

import json
import re
import subprocess
import sys

import workspace
from support.pool.driver import POLICY
from support.released import unpack_source

STATE = "/var/lib/condor-submit-shim/compiled"
DRY_RUN = "condor_submit -dry-run - /dev/null executable=/bin/true -queue 1"
OWN = "version: 2\naudit: none\nrules: [{name: own, set: {+Agroup: own}}]\n"


def ad(root):
    result = root.run(DRY_RUN, "alice")
    assert result.stderr == ""
    return result.stdout


def edit(root, word):
    root.run(f"""sed -i 's/+Agroup: .*/+Agroup: {word}/; s/ Agroup: .*/ Agroup: {word}/' {POLICY}""")


def released(root, kind):
    """Release 2.0.0's package, which its own sources build."""
    source = unpack_source(root.path / "srv/released")
    built = subprocess.check_output([sys.executable, "packaging/build", kind, "."], cwd=source, text=True)
    return f"/srv/released/{built.strip()}"


def test_deb(root):
    old, new = root.build("deb", "9.0.0"), root.build("deb", "9.0.1")
    root.run(f"dpkg -i {old}")
    assert 'AccountingGroup="group_physics.alice"' in ad(root)
    root.run("ls /usr/share/condor-submit-shim/condor_submit_shim/__pycache__/shim.cpython-313.pyc")

    assert ".pyc" not in root.run(f"dpkg --contents {old}").stdout
    assert root.run("stat -c %a /var/log/condor-submit-shim").stdout == "1777\n"
    root.run("test -f /usr/lib/systemd/system/timers.target.wants/condor-submit-shim-refresh.timer")

    edit(root, "one")
    root.run("condor-submit-shim reload")
    edit(root, "draft")
    for package in ("/srv/debs/condor_*.deb", new):
        root.run(
            f"dpkg --unpack {package}; su alice -c 'cd; {DRY_RUN}' | grep SubmitHost; dpkg --configure -a"
        )
        assert 'Agroup="one"' in ad(root)

    root.run(f"echo 'rules: [' >> {POLICY}; dpkg -i {new} /srv/debs/condor_*.deb")
    assert 'Agroup="one"' in ad(root)
    root.run(f"condor-submit-shim reload --previous; sed -i '$d' {POLICY}")
    assert 'Agroup="group_physics"' in ad(root)
    root.run(
        f"sed -i 's/^audit: syslog/audit: none/' {POLICY}; condor-submit-shim reload; condor-submit-shim doctor"
    )
    assert "apt remove" in root.run("condor-submit-shim uninstall", check=False).stderr

    for page in ("man1/condor-submit-shim.1", "man5/condor-submit-shim-policy.5"):
        shown = root.run(f"zcat /usr/share/man/{page}.gz | groff -k -man -Tutf8 -P-cbou -wall")
        assert shown.stderr == "" and "reload" in shown.stdout
    commands = root.run(
        "zcat /usr/share/man/man1/condor-submit-shim.1.gz | groff -k -man -Tutf8 -P-cbou"
    ).stdout
    assert "diff [FILE]" in commands and "report [--since" in commands
    root.run(
        "for it in /usr/share/doc/condor-submit-shim/examples/*/policy.yaml; do condor-submit-shim check $it; done"
    )
    completed = root.run(
        """
        . /usr/share/bash-completion/completions/condor-submit-shim
        COMP_WORDS=(condor-submit-shim install --sh) COMP_CWORD=2
        _condor_submit_shim condor-submit-shim; echo $COMPREPLY
        COMP_WORDS=(condor-submit-shim report --si)
        _condor_submit_shim condor-submit-shim; echo $COMPREPLY
        """
    )
    assert completed.stdout == "--shadow\n--since\n"

    root.run("dpkg --purge condor-submit-shim")
    assert "SubmitHost" not in ad(root)
    assert root.run("dpkg --verify condor; dpkg-divert --list '*condor*'").stdout == ""
    assert (
        root.run("find /usr /etc /var/lib -name '*submit-shim*' -o -name '*condor_submit_real*'").stdout == ""
    )


def test_a_deb_keeps_a_policy_that_is_there(root):
    """With nothing on stdin, dpkg fails if it asks a question."""
    package = root.build("deb")
    root.write(POLICY, OWN)
    for command in (f"dpkg -i {package}", f"dpkg --remove condor-submit-shim; dpkg -i {package}"):
        root.run(command)
        assert 'Agroup="own"' in ad(root)
        assert root.run("cat /etc/condor-submit-shim/*").stdout == OWN


def test_after_a_failed_first_install_an_upgrade_puts_no_draft_in_force(root):
    root.write(POLICY, "rules: [")
    root.run(f"dpkg -i {root.build('deb')}")
    assert "the shim is not installed as" in root.run("condor-submit-shim doctor", check=False).stdout
    root.write(POLICY, OWN)
    assert "run `condor-submit-shim install`" in root.run("dpkg -i /srv/debs/condor_*.deb").stderr
    assert "Agroup" not in ad(root)
    root.run("condor-submit-shim install")
    assert 'Agroup="own"' in ad(root)


def test_the_released_deb_is_upgraded_with_its_edited_policy(root):
    root.run(f"dpkg -i {released(root, 'deb')}")
    edit(root, "one")
    root.run(f"sed -i 's|^audit: syslog|audit: /tmp/{{user}}.jsonl|' {POLICY}; condor-submit-shim reload")
    edit(root, "draft")
    before, policy = ad(root), root.run(f"cat {POLICY}").stdout
    # Between unpacking and configuring, the new code runs on the old launcher and compiled copy.
    root.run(f"dpkg --unpack {root.build('deb', '9.0.0')}")
    assert 'Agroup="one"' in ad(root)
    root.run(f"dpkg --configure -a; dpkg -i {root.build('deb', '9.0.1')}")
    assert root.run("condor-submit-shim doctor", check=False).stdout.count("FAIL") == 1  # the draft
    assert re.sub(r"\d{10}", "", ad(root)) == re.sub(r"\d{10}", "", before)  # but for the clock
    assert root.run("cat /etc/condor-submit-shim/*").stdout == policy
    answer = json.loads(root.run("condor-submit-shim report --json --user alice").stdout)
    assert (answer["submissions"], answer["dry_runs"], answer["unreadable"]) == (0, 3, 0)
    assert root.run("condor-submit-shim reload --refresh").stdout == ""
    root.run("condor-submit-shim reload; condor-submit-shim doctor; condor-submit-shim reload --previous")
    assert 'Agroup="one"' in ad(root)
    root.run("dpkg --purge condor-submit-shim; ! test -e /etc/condor-submit-shim")


def test_the_play_on_the_deploying_page(root):
    page = (workspace.ROOT / "docs/deploying.md").read_text()
    (play,) = re.findall(r"(?s)```yml\n(.*?)```", page)
    root.write("/srv/play/shim.yml", play)
    root.write("/srv/play/hosts", "[access_points]\nlocalhost ansible_connection=local\n")
    root.run(f"cp {root.build('deb')} /srv/play/condor-submit-shim.deb")

    def run(policy):
        root.write("/srv/play/site-config.yaml", policy)
        script = "cd /srv/play; LC_ALL=C.UTF-8 ansible-playbook -i hosts shim.yml"
        done = root.run(script, check=False)
        recap = re.search(r"changed=(\d+) .* failed=(\d+)", done.stdout)
        assert recap, done.stdout + done.stderr
        return int(recap[1]), int(recap[2]), re.search('Agroup="(.*)"', ad(root))[1], done.stdout

    assert run(OWN)[1:3] == (0, "own")
    assert run(OWN)[:3] == (0, 0, "own")
    *outcome, output = run(OWN.replace("set:", "sett:"))
    assert outcome[1:] == [1, "own"] and "site-config.yaml:3: unknown key sett" in output
    assert run(OWN.replace(": own}", ": next}"))[:3] == (2, 0, "next")


STAND_IN = """
Name: condor
Version: {version}
Release: 1
Summary: A stand-in
License: None
AutoReqProv: no
Provides: python3-condor
%global __os_install_post %{{nil}}
%global _build_id_links none
%description
The real binary, with its version written after its end.
%install
install -D /srv/condor_submit %{{buildroot}}/usr/bin/condor_submit
echo stand-in-{version} >> %{{buildroot}}/usr/bin/condor_submit
%files
/usr/bin/condor_submit
"""
SYSTEM = """
Name: system
Version: 1
Release: 1
Summary: What the root already has
License: None
Provides: /bin/sh, python3 = 3.9, python3-pyyaml
%description
%files
"""


def test_rpm(root):
    root.run("mv /usr/bin/condor_submit /srv/; dpkg --purge python3-structlog")  # EL9 has none
    for name, spec in {"system": SYSTEM, **{it: STAND_IN.format(version=it) for it in "12"}}.items():
        root.write(f"/srv/{name}.spec", spec)
        root.run(f"rpmbuild -bb --define '_rpmdir /srv' --define '_rpmfilename {name}.rpm' /srv/{name}.spec")
    old, new = released(root, "rpm"), root.build("rpm", "9.0.0")

    def rpm(words):
        result = root.run(f"rpm --noplugins {words}")  # one of them cannot work in a chroot
        assert re.fullmatch(r"(warning: .*\.rpm(save|new)\n)?", result.stderr)

    def wrapped(version, group="group_physics"):
        assert f'Agroup="{group}"' in ad(root)
        assert root.run("tail -c 11 /usr/bin/condor_submit_real").stdout == f"stand-in-{version}\n"

    def left():
        return root.run(
            f"ls -A /usr/bin | grep -E 'condor_submit($|[._]re|[.])'; ls {STATE}", check=False
        ).stdout

    rpm("-i /srv/system.rpm /srv/1.rpm")
    rpm(f"-i {old}")
    wrapped(1)
    edit(root, "one")
    rpm("-U /srv/2.rpm")
    wrapped(2, "one")
    edit(root, "two")
    rpm(f"-U {new}")
    wrapped(2, "one")
    rpm("-U --oldpackage /srv/1.rpm")
    wrapped(1, "one")
    rpm("-e condor")
    rpm("-i /srv/1.rpm")
    wrapped(1, "one")
    rpm(f"-U --oldpackage {old}")
    wrapped(1, "two")
    assert "condor-submit-shim: exec" in root.run(DRY_RUN + " --shim-debug", "alice").stderr

    rpm("-e condor")
    assert left() == ""
    rpm("-i /srv/2.rpm")  # the other order: the shim first
    wrapped(2, "two")
    rpm("-e condor-submit-shim")
    assert left() == "condor_submit\n" and "SubmitHost" not in ad(root)
    rpm("-V condor")
    assert not (root.path / "usr/share/condor-submit-shim").exists()

    root.write(POLICY, OWN)
    rpm(f"-i {new}")
    wrapped(2, "own")
    root.run(
        f"sed -i 's|^version.*|version: 2\\nexport: {{to: /tmp}}|' {POLICY}; condor-submit-shim reload; ls /tmp/*-shim.conf"
    )
    assert "the schedd was not told" in root.run("rpm --noplugins -e condor-submit-shim").stderr
    assert not list((root.path / "tmp").glob("*.conf"))
    root.run("rm -r /etc/condor-submit-shim")
    rpm(f"-i {new}")
    wrapped(2)


def test_the_rpms_bundle_works_on_python_3_9(tmp_path):
    build = [sys.executable, workspace.ROOT / "packaging" / "build", "rpm", tmp_path]
    package = subprocess.check_output(build, text=True).strip()
    subprocess.run(f"rpm2archive - < {package} | tar xz", shell=True, cwd=tmp_path, check=True)
    python = workspace.from_conda_forge("python 3.9.*", tmp_path / "python") / "bin" / "python3"
    code = "import sys; sys.path.append(sys.argv[1]); import structlog, condor_submit_shim.audit.debug; print('ok')"
    library = tmp_path / "usr/share/condor-submit-shim"
    assert subprocess.check_output([python, "-IS", "-c", code, library], text=True) == "ok\n"
