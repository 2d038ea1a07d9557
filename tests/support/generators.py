"""Seeded generators of submit descriptions and command lines. Most are valid; some are not."""

import random
import re
from dataclasses import dataclass

from support.harness import PLATFORMS

NAMES = ("x", "y", "Zed", "p", "q")
PROGRAMS = ("a", "b", "povray", "other")
FILES = {
    "rows.txt": "a 1\nb, 2 3\npovray\t4\n  other , 5\n",
    "ragged.txt": "a 1\n\nb\npovray 2",
    "table.csv": "p,q\na,1\npovray, 2\n",
    "part.inc": "y = inc$(Zed)\n+Included = 1\n",
    "program.inc": "executable = povray\n",
    "d1/keep": "",
    "in1.dat": "",
    "in2.dat": "",
}

POLICY = (
    PLATFORMS
    + """
rules:
  - {name: all, provenance: true}
  - {name: flagged, match: {has: +Flag}, set: {+Flagged: true}}
  - {name: b, match: {executable: b}, require: HasB =!= false, set: {request_memory: 77, concurrency_limits: b}}
  - {name: local, match: {universe: local}, set: {+Local: true, +JobPrio: 5}}
  - {name: povray, match: {executable: povray}, builds: {linux: "{executable}.x86", arm: "{executable}.arm"}}
"""
)
# Why the shim may be unsure of such a submission, and what the submission must hold for that to be right.
CAUSES = {
    "a queue variable in a blank or short row": r"ragged\.txt|\n\n a, 2",
    "it rejects the job in a dry run": r"\[[^]]*:[^]]*\] \(\n povray 1\n # no\n\n",  # the job of that blank row
    "a macro expands to more than": r"\$\(DOLLAR\)\(x\).*\$Fn\(x\)",  # which then names itself
    "the value of $Fn()": r"\$Fn\((x|y|zed)\)",
    # A macro's reference to itself is expanded as the line is read, when there is no job yet.
    **{f"the value of $({it})": r"\$Fn\((x|y|zed)\)" for it in ("process", "step", "row", "itemindex")},
}


@dataclass
class Case:
    text: str
    words: list  # that go before the file's name

    def has(self, pattern):
        """In the description, without its line ends and continuations, or on the command line."""
        text = re.sub(r"\\\s*\n(# skipped \\\n)? *", "", self.text.replace("\r", ""))
        return bool(re.search(pattern, f"{text}\n{' '.join(self.words)}", re.I | re.S))

    def assert_has_cause_for(self, message):
        assert any(reason in message and self.has(cause) for reason, cause in CAUSES.items()), (
            f"UNDECIDED {message}"
        )


def case(seed):
    return Case(*Generator(seed).submission())


def prepare(site):
    """The files that the descriptions name."""
    site.script(*PROGRAMS, "povray.x86", "povray.arm")
    for name, content in FILES.items():
        site.write(name, content.encode())
    return site


class Generator(random.Random):
    def pick(self, *choices):
        return self.choice(choices)

    def name(self):
        name = self.choice(NAMES)
        return self.pick(name, name, name.upper())

    def text(self, names=NAMES):
        """It refers only to `names`: the real binary never returns from a circular macro."""
        return "".join(self.piece(names) for _ in range(self.randint(0, 3)))

    def piece(self, names):
        name, other = (self.choice(names or ["unset"]) for _ in "12")
        return self.pick(
            *("w", "7", "d/f.tar.gz", "a b", "#", "=", ":", "\\t", "$", ")", "("),
            *[f"$({name})"] * 6,
            *(
                f"$({name}:dflt)",
                f"$({name}:$({other}))",
                f"$({name}:a b)",
                f"$({name}:a-b)",
                f"$({name}$(none))",
            ),
            *(
                "$$(OpSys)",
                "$(DOLLAR)",
                "$(DOLLAR)(x)",
                "$ENV(HOME)",
                "$ENV(NOPE)",
                "$ENV(NOPE:no)",
                "$(OPSYS)",
            ),
            *("$(Process)", "$(Step)", "$(Row)", "$(ItemIndex)", "$(Item)", "$(SUBMIT_FILE)", "$(IsLinux)"),
            f"$F{self.pick('n', 'x', 'nx', 'p', 'pn', 'xb', 'pb', '')}({name})",
            *(f"$BASENAME({name})", f"$DIRNAME({name})", f"$SUBSTR({name},{self.randint(-3, 3)})"),
            f"$SUBSTR({name},{self.randint(-3, 3)},{self.randint(-2, 3)})",
            *("$INT(n)", "$INT(n,%03d)", "$INT(7/-2)", "$CHOICE(n,u,v,w,x,y,z,z)", "$STRING(s)"),
        )

    def assign(self, name, value):
        line = f"{self.pick('', '', '  ', chr(9))}{name}{self.pick(' = ', '=', ' =', '   =  ')}{value}"
        if self.random() < 0.1 and value:
            cut = self.randint(len(line) - len(value), len(line))
            line = line[:cut] + self.pick("\\\n", "\\  \n   ", "\\\n# skipped \\\n") + line[cut:]
        return line

    def macro(self):
        index = self.randrange(3)
        name = NAMES[index]
        itself = self.pick("", "", f"$({name})", f"$({name}:$({name}))", f"$({name}:first)", f"$Fn({name})")
        return self.assign(self.pick(name, name.upper()), itself + self.text(NAMES[index + 1 :]))

    def condition(self):
        name = self.name()
        return self.pick("", "", "!", "! ") + self.pick(
            *(
                f"defined {name}",
                f"defined {name}",
                "defined requirements",
                "defined $(none)",
                "true",
                "No",
                "0",
            ),
            *(
                "$(none)",
                "$(n:1)",
                "$INT(big)",
                "version >= 24.0",
                "version < 10.2.1",
                "version == 25.7",
                "1.5",
            ),
        )

    def command(self):
        return self.pick(
            self.assign(self.pick("executable", "Executable"), self.pick(*PROGRAMS, "$(prog:b)")),
            self.assign("prog", self.choice(PROGRAMS)),
            self.assign(
                "requirements",
                self.pick("", "Cpus > 0 || Foo", "$(requirements:true) && Cpus > 0", "$(none)"),
            ),
            self.assign("output", self.pick("$(executable).out", "$Fn(executable).$(Process)", "out")),
            self.assign(self.pick("request_memory", "RequestMemory"), self.pick("1GB", "300", "$INT(big)00")),
            self.assign(self.pick("+Flag", "MY.Flag", "my.FLAG"), self.pick("true", "1", "")),
            self.assign("universe", self.pick("vanilla", "local", "Scheduler", "$(none:vanilla)")),
            self.assign("concurrency_limits", self.pick("theirs", "one, two", "")),
            self.assign(self.pick("error", "Err"), self.pick("err.$(Cluster).$(Process)", "d1/$(Cluster)")),
            self.assign(
                self.pick("arguments", "Args"), self.pick("$(Cluster) $(Process)", "\"'$(q) x' $(Step)\"")
            ),
            self.assign("transfer_input_files", self.pick('"in1.dat, in2.dat"', '""', "in1.dat,in2.dat", "")),
            self.assign(
                self.pick("request_memory", "+RequestMemory"),
                self.pick("TARGET.Memory / 2", "ifThenElse(MemoryUsage > 9, MemoryUsage, 9)", "1$(Process)0"),
            ),
        )

    def lines(self, depth=0):
        for _ in range(self.randint(0, 4)):
            kind = self.random()
            if kind < 0.35:
                yield self.macro()
            elif kind < 0.7:
                yield self.command()
            elif kind < 0.8 and depth < 2:
                yield f"if {self.condition()}"
                yield from self.lines(depth + 1)
                for keyword in self.pick([], ["else"], [f"elif {self.condition()}", "Else"]):
                    yield keyword
                    yield from self.lines(depth + 1)
                yield "endif"
            elif kind < 0.99:
                yield self.pick(
                    *("", "# comment", "# comment \\", "include : part.inc", "include ifexist : nothing"),
                    *(
                        "include : $(none:program).inc",
                        "Zed @=end\n one\n@end",
                        "-Flag =",
                        "n = 1+2",
                        "$(none)y = 1",
                    ),
                )
            else:
                yield self.pick(
                    "stray words", "endif", "if a == b\nendif", "bad-name = 1", "error : stop", "x : 1"
                )

    def items(self):
        count = self.pick("", "", "", "2 ", "$(n:1) ", "1+1 ")
        cut = self.pick("", "", "", "[1:] ", "[::2] ", "[:-1] ")
        return count + self.pick(
            *("", "", "", ""),
            *(f"prog in {cut}(a, povray b)", f"in {cut}u v", f"executable in {cut}(povray other povray)"),
            *(f"prog,q from {cut}rows.txt", f"p from {cut}rows.txt", "prog q from ragged.txt"),
            *(
                f"p matching {cut}*.dat",
                "p matching dirs d*",
                "p matching files d* in2* in*",
                "p matching d*",
                "p matching none*",
            ),
            *(
                f"prog, q from {cut}(\n povray 1\n # no\n\n a, 2\n)",
                "prog in (\n a povray\n b\n)",
                "from table table.csv",
            ),
        )

    def submission(self):
        """A description, and the arguments that go before its name."""
        lines = ["n = 2", "big = $(n) > 1", 's = strcat("v", $(n))', "executable = $(prog:a)"]
        lines.append(f'+Probe = "<{self.text()}|$(x)|$(y)|$(Zed)|$(p)|$(q)>"')
        on_command_line = self.random() < 0.15
        for _ in range(1 if on_command_line else self.pick(1, 1, 2, 3)):
            lines += self.lines()
            lines += [] if on_command_line else [f"{self.pick('queue', 'Queue')} {self.items()}"]
        words = []
        for _ in range(self.pick(0, 0, 1, 2)):
            line = (
                self.pick(self.macro(), self.command()).replace("\\\n", "").partition("\n")[0].rstrip("\\ ")
            )
            words += self.pick(
                [self.pick("-a", "-append", "--app"), line],
                [f"prog={self.choice(PROGRAMS)}"],
                [self.pick("-terse", "-ter", "--disable", "-un")],
                [self.pick("-batch-name", "-b"), self.pick("n=1", "-q", "job.sub")],
            )
        if on_command_line:
            items = self.items().partition("(\n")[0].replace("from  ", "") or "1"
            words += self.pick(["-queue", *items.split(), "-disable"], ["-a", f"queue {items}"])
        return self.pick("\n", "\n", "\r\n").join("\n".join(lines).split("\n")) + self.pick(
            "\n", "\n", ""
        ), words
