"""One job under each of several policies, all interleaved with the bare binary and the baseline."""

from pathlib import Path

from .bench import DRY_RUN, NEEDS_BINDINGS, Bench, Table, ms
from .policies import JOB, MANY_RULES, RICH, RICH_JOB, SHIPPED, rich_tables

COSTLY = {
    "an `expr`": "match: {expr: RequestMemory > 4096 * RequestCpus}, warn: m",
    "an `expr` that needs the bindings": f"match: {{expr: '{NEEDS_BINDINGS} > 4096'}}, warn: m",
    "a `regex`": "match: {job: {request_memory: {regex: '^9'}}}, warn: m",
    "`run: /bin/true`": "run: {command: [/bin/true]}",
}


def one_job(bench: Bench, rounds: int) -> None:
    policies = {
        "The shipped policy": lambda: bench.install(SHIPPED),
        "500 rules": lambda: bench.install(MANY_RULES),
        "Ten rules on values": lambda: bench.install(RICH, rich_tables()),
        "Ten rules, with a table of 650,000 entries": lambda: bench.install(RICH, rich_tables(650_000)),
    }
    for name, rule in COSTLY.items():
        policy = RICH + f"  - {{name: costly, {rule}}}\n"
        policies[f"Ten rules and {name}"] = lambda policy=policy: bench.install(policy, rich_tables())
    launchers = {title: install() for title, install in policies.items() if bench.wants(title)}
    if not launchers:
        return

    Path("job.sub").write_text(JOB + "queue\n")
    Path("rich.sub").write_text(RICH_JOB + "queue\n")
    files = {title: "rich.sub" if title.startswith("Ten") else "job.sub" for title in launchers}
    Path("only-exec").write_text(
        f"#!{bench.python} -IS\nimport posix, sys\nposix.execv({str(bench.real)!r}, sys.argv)\n"
    )
    Path("only-exec").chmod(0o755)
    others = {"The bare binary": bench.real, "The baseline": bench.baseline}
    others["A Python that only execs"] = bench.root / "only-exec"
    if bench.before:
        others[f"The shipped policy at {bench.before}"] = bench.install_commit(bench.before)
    commands = {it: [path, *DRY_RUN, files.get(it, "job.sub")] for it, path in (others | launchers).items()}
    medians = bench.interleaved(commands, rounds)

    table = Table("One job", "ms", "Times the baseline", "Times bare", "Peak MiB")
    for title, seconds in medians.items():
        peak = f"{bench.checked(launchers[title], files[title])[1]:.1f}" if title in launchers else ""
        ratios = (f"{seconds / medians[it]:.2f}" for it in ("The baseline", "The bare binary"))
        table.row(title, ms(seconds), *ratios, peak)
