import signal

JOB = "executable = a\nqueue\n"


def test_an_interrupt_while_the_package_loads_prints_nothing(site):
    interrupt = "import posix; posix.kill(posix.getpid(), 2)\n"
    site.install().front.write_text(site.front.read_text().replace("try:\n", interrupt + "try:\n", 1))
    result = site.submit(JOB, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert (result.status, result.err) == (-2, "")
