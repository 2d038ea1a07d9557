import signal

import pytest

CALLERS = {
    "leaves it alone": None,
    "ignores it": lambda: signal.signal(signal.SIGVTALRM, signal.SIG_IGN),
    "blocks it": lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGVTALRM]),
}
SLOW = "rules: [{name: r, match: {job: {+X: {regex: '^(a+)+$'}}}, warn: m}]"


@pytest.mark.parametrize("caller", CALLERS.values(), ids=CALLERS)
def test_a_regular_expression_cannot_hang_a_submission(site, caller):
    rows = " ".join(map(str, range(200)))
    description = f'executable = a\n+X = "{"a" * 60}$(n)"\nqueue n in ({rows})\n'
    result = site.install(SLOW).submit(description, preexec_fn=caller)
    assert len(result.ads) == 200 and "it takes too long [r]" in site.records[-1]["warnings"][0]


@pytest.mark.parametrize("caller", CALLERS.values(), ids=CALLERS)
def test_the_real_binary_gets_the_timers_signal_as_the_caller_left_it(site, caller):
    site.install(SLOW).write("job.sub", 'executable = a\n+X = "$(x)"\nqueue x in (a b)\n')
    site.record_instead()
    site.real = site.bin / "condor_submit_real"
    site.real.write_text("#!/usr/bin/env -S grep -hE ^Sig(Ign|Blk|Cgt) /proc/self/status\n")
    bare, ours = (site.run("job.sub", bare=bare, preexec_fn=caller) for bare in (True, False))
    assert ours.out == bare.out and "SigBlk" in bare.out
    assert site.records[-1]["rules"] == ["r"]
