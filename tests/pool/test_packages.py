"""The .deb against Debian's real condor package, and the .rpm against a stand-in."""

import subprocess
import sys

import workspace

POLICY = "/etc/condor-submit-shim/site-config.yaml"
STATE = "/var/lib/condor-submit-shim/compiled"
DRY_RUN = "condor_submit -dry-run - /dev/null executable=/bin/true -queue 1"


def ad(root):
    result = root.run(DRY_RUN, "alice")
    assert result.stderr == ""
    return result.stdout


def edit(root, word):
    root.run(f"""sed -i 's/+Agroup: .*/+Agroup: {word}/; s/ Agroup: .*/ Agroup: {word}/' {POLICY}""")


def test_deb(root):
    old, new = root.build("deb", "1.0.0"), root.build("deb", "1.0.1")
    root.run(f"dpkg -i {old}")
    assert 'AccountingGroup="group_physics.alice"' in ad(root)
    root.run("ls /usr/share/condor-submit-shim/condor_submit_shim/__pycache__/shim.cpython-313.pyc")

    edit(root, "one")
    root.run(
        f"dpkg --unpack /srv/debs/condor_*.deb; su alice -c 'cd; {DRY_RUN}' | grep SubmitHost; dpkg --configure -a"
    )
    assert 'Agroup="one"' in ad(root)
    edit(root, "two")
    root.run(f"dpkg --unpack {new}; su alice -c 'cd; {DRY_RUN}' | grep SubmitHost; dpkg --configure -a")
    assert 'Agroup="two"' in ad(root)

    root.run(f"echo 'rules: [' >> {POLICY}; dpkg -i {new} /srv/debs/condor_*.deb; sed -i '$d' {POLICY}")
    assert 'Agroup="two"' in ad(root)
    root.run(
        f"sed -i 's/^audit: syslog/audit: none/' {POLICY}; condor-submit-shim reload; condor-submit-shim doctor"
    )
    assert "apt remove" in root.run("condor-submit-shim uninstall", check=False).stderr

    for page in ("man1/condor-submit-shim.1", "man5/condor-submit-shim-policy.5"):
        shown = root.run(f"zcat /usr/share/man/{page}.gz | groff -k -man -Tutf8 -P-cbou -wall")
        assert shown.stderr == "" and "reload" in shown.stdout
    completed = root.run(
        """
        . /usr/share/bash-completion/completions/condor-submit-shim
        COMP_WORDS=(condor-submit-shim install --sh) COMP_CWORD=2
        _condor_submit_shim condor-submit-shim; echo $COMPREPLY
        """
    )
    assert completed.stdout == "--shadow\n"

    root.run("dpkg --purge condor-submit-shim")
    assert "SubmitHost" not in ad(root)
    assert root.run("dpkg --verify condor; dpkg-divert --list '*condor*'").stdout == ""
    assert (
        root.run("find /usr /etc /var/lib -name '*submit-shim*' -o -name '*condor_submit_real*'").stdout == ""
    )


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
    old, new = root.build("rpm", "1.0.0"), root.build("rpm", "1.0.1")

    def rpm(words):
        result = root.run(f"rpm --noplugins {words}")  # one of them cannot work in a chroot
        assert result.stderr == "" or result.stderr.endswith(".rpmsave\n")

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
    wrapped(2, "two")
    rpm("-U --oldpackage /srv/1.rpm")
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


def test_the_rpms_bundle_works_on_python_3_9(tmp_path):
    build = [sys.executable, workspace.ROOT / "packaging" / "build", "rpm", tmp_path]
    package = subprocess.check_output(build, text=True).strip()
    subprocess.run(f"rpm2archive - < {package} | tar xz", shell=True, cwd=tmp_path, check=True)
    python = workspace.from_conda_forge("python 3.9.*", tmp_path / "python") / "bin" / "python3"
    code = "import sys; sys.path.append(sys.argv[1]); import structlog, condor_submit_shim.audit.debug; print('ok')"
    library = tmp_path / "usr/share/condor-submit-shim"
    assert subprocess.check_output([python, "-IS", "-c", code, library], text=True) == "ok\n"
