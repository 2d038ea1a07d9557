"""Under the shipped policy, a job still runs wherever it did, and nowhere that it has no program for."""

import random

from support.cases import check_each
from support.harness import CONTAINERS

ELF = b"\x7fELF\2\1".ljust(18, b"\0")
BINARIES = {
    "linux": ELF + b"\x3e\0",
    "arm": ELF + b"\xb7\0",
    "windows": b"MZ".ljust(60, b"\0") + b"\x40\0\0\0PE\0\0\x64\x86",
}
SCRIPT = b"#!/bin/sh\n"
BUILDS = {"povray.LINUX.X86_64": "linux", "povray.LINUX.aarch64": "arm", "povray.WINDOWS.X86_64": "windows"}
EXECUTABLES = ["povray", "./povray", "povray.$$(OpSys).$$(Arch)", "povray.LINUX.$$(Arch)", "$(name)"]
REQUIREMENTS = [
    "",
    "Memory > 1",
    'Arch == "aarch64"',
    'Arch != "ppc64le"',
    'OpSys == "LINUX"',
    'OpSys == "WINDOWS"',
    'TARGET.OpSys == "LINUX" && (TARGET.Arch == "X86_64" || TARGET.Arch == "aarch64")',
    'OpSys == "LINUX" || OpSys == "WINDOWS"',
]
LINES = [
    "",
    "",
    "transfer_executable = false",
    "container_image = docker://x",
    "container_image = other",
    "should_transfer_files = YES",
    "copy_to_spool = true",
    "+Requirements = TARGET.Memory > 1",
]


def generated(seed):
    """The files in the folder, and a description."""
    generator = random.Random(seed)
    files = {name: BINARIES[BUILDS[name]] for name in generator.sample(list(BUILDS), generator.randint(0, 3))}
    files["povray"] = generator.choice([SCRIPT, SCRIPT, *BINARIES.values()])
    executable, requirements, line = map(generator.choice, (EXECUTABLES, REQUIREMENTS, LINES))
    return files, f"name = povray\nexecutable = {executable}\nrequirements = {requirements}\n{line}\nqueue\n"


def test_generated_folders_and_jobs(site, seeds):
    site.install()

    def check(case):
        files, description = case
        for path in site.work.glob("povray*"):
            path.unlink()
        for name, content in files.items():
            site.write(name, content).chmod(0o755)
        bare, ours = site.submit(description, bare=True), site.submit(description)
        if bare.status:
            return

        has_a_linux_image = "container_image" in description and "WINDOWS" not in description

        def can_run(machine, name):
            if machine == "windows":
                return files.get(name) == BINARIES[machine] and not has_a_linux_image
            return files.get(name) in (BINARIES[machine], SCRIPT)

        before, after = bare.ad.runs(**CONTAINERS), ours.ad.runs(**CONTAINERS)
        worked, works = ({it for it, name in runs.items() if can_run(it, name)} for runs in (before, after))
        if "copy_to_spool" in description:  # one file is sent, so one platform is chosen
            assert works or not worked, (before, after)
        else:
            assert worked <= works, (before, after)
        assert all(before.get(machine) == after[machine] for machine in after.keys() - works), (before, after)

    check_each([generated(seed) for seed in seeds], check)
