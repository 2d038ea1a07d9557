"""The reader, held against the real binary on generated descriptions."""

import os

from condor_submit_shim import handover
from condor_submit_shim.admin.installation.site import Site as Installed
from condor_submit_shim.base.errors import Rejected, Unreadable, Unsure
from condor_submit_shim.job.expansion import JobId
from condor_submit_shim.job.job import Job
from condor_submit_shim.job.universe import universe_of
from condor_submit_shim.submission.arguments import parse_arguments
from condor_submit_shim.submission.submission import Submission
from condor_submit_shim.submission.submitter import Submitter

from support import generators
from support.cases import check_each

UNIVERSES = {"5": "vanilla", "7": "scheduler", "12": "local"}


def submission_of(site, words):
    host = Installed(site.bin).in_force().host
    return Submission(parse_arguments(words), Submitter.current(), host, site.env)


def jobs_of(submission):
    return [
        Job(submission, JobId(statement.index, nth, step))
        for statement in submission.read().statements
        for nth in range(len(statement.selected()))
        for step in range(statement.steps())
    ]


def test_the_reader_never_contradicts_the_real_binary(each_site, seeds):
    generators.prepare(each_site.install(generators.POLICY))

    def check(case):
        real = each_site.submit(case.text.encode(), *case.words, bare=True)
        try:
            jobs = jobs_of(submission_of(each_site, [*case.words, "job.sub"]))
        except Rejected as reason:
            assert real.status, reason
            return
        except (Unreadable, Unsure) as reason:
            case.assert_has_cause_for(str(reason))
            return
        # The real binary stops at the first job that it finds fault with.
        assert len(jobs) >= len(real.ads) if real.status else len(jobs) == len(real.ads)
        for job, ad in zip(jobs, real.ads):
            try:
                ours = job.value("MY.Probe"), job.value("executable").strip(), universe_of(job)
            except Unsure as reason:
                case.assert_has_cause_for(str(reason))
            else:
                assert ours == (
                    ad["Probe"][1:-1],
                    os.path.basename(ad.value("Cmd")),
                    UNIVERSES[ad["JobUniverse"]],
                )

    check_each([generators.case(seed) for seed in seeds], check)


def test_no_text_crashes_the_reader(site, seeds):
    generators.prepare(site.install(generators.POLICY))
    for seed in range(20 * seeds.start, 20 * seeds.stop):
        generator = generators.Generator(seed)
        text, words = generator.submission()
        chars = list(text)
        for _ in range(generator.randint(1, 8)):
            at = generator.randrange(len(chars))
            noise = generator.choice('$()[]:,=@\\"\n #+-|²\udcff') * generator.randint(0, 2)
            chars[at : at + generator.randint(0, 3)] = noise
        site.write("job.sub", os.fsencode("".join(chars)))
        generator.shuffle(words)
        submission = submission_of(site, ["job.sub", *words])
        plan, handed = handover.prepare(Installed(site.bin).in_force().policy, submission)
        assert plan.queues and handed.words and "internal fault" not in plan.unread, (seed, plan.unread)
