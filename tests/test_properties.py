"""Generated submissions, with the real binary as the judge. Run more with --seeds."""

import os
import re

from generators import FILES, PROGRAMS, Generator
from harness import PLATFORMS

from condor_submit_shim import handover
from condor_submit_shim.admin.installation.site import Site as Installed
from condor_submit_shim.base.errors import Unsure
from condor_submit_shim.submission.arguments import OPTIONS, parse_arguments
from condor_submit_shim.submission.job import Job, JobId
from condor_submit_shim.submission.submission import Submission
from condor_submit_shim.submission.submitter import Submitter

POLICY = """
rules:
  - {name: all, provenance: true}
  - {name: flagged, match: {has: +Flag}, set: {+Flagged: true}}
  - {name: b, match: {executable: b}, require: HasB =!= false, set: {request_memory: 77, concurrency_limits: b}}
  - {name: local, match: {universe: local}, set: {+Local: true, +JobPrio: 5}}
  - {name: povray, match: {executable: povray}, builds: {linux: "{executable}.x86", arm: "{executable}.arm"}}
"""


def prepare(site):
    site.install(PLATFORMS, POLICY)
    site.script(*PROGRAMS, "povray.x86", "povray.arm")
    for name, content in FILES.items():
        site.write(name, content.encode())


def read(site, words):
    host = Installed(site.bin).in_force().host
    return Submission(parse_arguments(words), Submitter.current(), host, site.env)


def known(function):
    try:
        return function()
    except Unsure:
        return None


def test_the_reader_never_contradicts_the_real_binary(each_site, seeds):
    prepare(each_site)
    compared = unsure = 0
    for seed in seeds:
        text, words = Generator(seed).submission()
        context = f"seed {seed}: {words}\n{text}"
        real = each_site.submit(text.encode(), *words, bare=True)
        submission = read(each_site, [*words, "job.sub"])
        if real.status:
            continue
        submission.read()
        jobs = known(
            lambda submission=submission: [
                Job(submission, JobId(it.index, nth, step))
                for it in submission.description.statements
                for nth in range(len(it.selected()))
                for step in range(it.steps())
            ]
        )
        assert jobs is None or len(jobs) == len(real.ads), context
        for job, ad in zip(jobs or [], real.ads):
            ours = known(
                lambda job=job: (job.value("MY.Probe"), job.value("executable").strip(), job.universe)
            )
            universe = {"5": "vanilla", "7": "scheduler", "12": "local"}[ad["JobUniverse"]]
            assert ours in (None, (ad["Probe"][1:-1], os.path.basename(ad.value("Cmd")), universe)), context
            compared, unsure = compared + 1, unsure + (ours is None)
    assert compared > len(seeds) and unsure < compared / 4


def test_each_job_gets_the_rules_that_match_it_and_nothing_else(each_site, seeds):
    prepare(each_site)
    checked = faults = 0
    for seed in seeds:
        text, words = Generator(-seed - 1).submission()
        context = f"seed {seed}: {words}\n{text}"
        bare = each_site.submit(text.encode(), *words, bare=True)
        ours = each_site.submit(text.encode(), *words)
        if bare.status and "<Queue_item>" in bare.err:
            continue  # an earlier job may have been changed, and the error is for a later one
        ours.err = ours.err.replace("shim.was.", "")  # in a warning that quotes an unused line
        assert (ours.status, ours.out, ours.err) == (bare.status, bare.out, bare.err), context
        if bare.status:
            continue
        record = each_site.records[-1]
        undecided = set(re.findall(r"cannot know .* \[(\w+)\]$", "\n".join(record["warnings"]), re.M))
        assert bool(undecided) == (record["event"] == "fault"), context
        assert len(ours.ads) == len(bare.ads), context
        for before, after in zip(bare.ads, ours.ads):
            compare(before, after, undecided, context)
        checked, faults = checked + bool(bare.ads), faults + bool(undecided)
    assert checked > len(seeds) / 3 and faults < checked / 4


def compare(before, after, undecided, context):
    """A rule that the audit record calls undecided may be missing from a job, but is never on another."""
    program, universe = os.path.basename(before.value("Cmd")), before.value("JobUniverse")
    has_flag = any(name.lower() == "flag" and text != "undefined" for name, text in before.items())
    expected = {"SubmitHost": after["SubmitHost"], "SubmitClusterID": before["ClusterId"]}
    expected["SubmitProcID"] = before.get("ProcId", "0")

    def applies(rule, matches, shows):
        return matches and (shows or rule not in undecided)

    if applies("flagged", has_flag, after.value("Flagged")):
        expected["Flagged"] = "true"
    if applies("local", universe == 12, after.value("Local")):
        expected |= {"Local": "true", "JobPrio": "5"}
    if applies("b", program == "b", after["RequestMemory"] == "77"):
        expected |= {"RequestMemory": "77", "ConcurrencyLimits": '"b"', "Requirements": after["Requirements"]}
        assert after["Requirements"].count("HasB") == (universe == 5), context
        assert after.runs(HasB=True) == before.runs(), context
    if applies("povray", program == "povray" and universe == 5, "$$" in after["Cmd"]):
        assert after.runs() == {"linux": "povray.x86", "arm": "povray.arm"}, context
        expected |= {name: after[name] for name in ("Requirements", "Cmd")}

    def whole(ad):
        return {name.lower(): text for name, text in ad.items() if text != "undefined"}

    assert whole(after) == whole(before) | whole(expected), context


def test_the_argument_parser_finds_the_file_that_the_real_binary_reads(each_site, seeds):
    names = ("one.sub", "two.sub", "k=v")
    for name in names:
        each_site.write(name, f'executable = a\n+Read = "{name}"\n')
    each_site.write("three.sub", 'executable = a\n+Read = "three.sub"\nqueue\n')
    offline = [
        row for row in OPTIONS if row[0] not in ("address", "remote", "name", "pool", "interactive", "spool")
    ]
    offline = [
        row for row in offline if row[0] not in ("capabilities", "dry-run", "dump", "no-shim", "shim-debug")
    ]
    accepted = 0
    for seed in range(4 * len(seeds)):
        generator = Generator(seed)
        words = [generator.pick(*names, "three.sub")]
        for name, shortest, takes in generator.choices(offline, k=generator.randint(0, 3)):
            option = generator.pick("-", "--") + name[: generator.randint(max(shortest - 1, 1), len(name))]
            value = generator.pick(*names, "three.sub", "2", "queue 2", "x = 1")
            words.insert(0, value) if generator.random() < 0.2 else words.extend(
                [option, value][: 1 + bool(takes)]
            )
        arguments = parse_arguments(words)
        real = each_site.dry_run(*words, bare=True)
        assert arguments.words == words
        if real.status == 0 and real.ads and not arguments.ambiguous:
            accepted += 1
            assert arguments.submits and arguments.file == real.ads[0].value("Read"), words
    assert accepted > len(seeds) / 4


def test_no_text_crashes_the_reader(site, seeds):
    prepare(site)
    for seed in range(20 * len(seeds)):
        generator = Generator(seed)
        text, words = generator.submission()
        chars = list(text)
        for _ in range(generator.randint(1, 8)):
            at = generator.randrange(len(chars))
            chars[at : at + generator.randint(0, 3)] = generator.choice(
                '$()[]:,=@\\"\n #+-|²\udcff'
            ) * generator.randint(0, 2)
        site.write("job.sub", os.fsencode("".join(chars)))
        generator.shuffle(words)
        submission = read(site, ["job.sub", *words])
        plan, handed = handover.prepare(Installed(site.bin).in_force().policy, submission)
        assert plan.queues and handed.words, seed
