"""Generated cases for the shim and the export, and the outcomes other than agreement that are right."""

import json
import random
import re
from dataclasses import dataclass, replace

from support.topics import TOPICS


@dataclass
class Case:
    rules: list
    lines: str
    first_lines: str = ""  # of the first job, if it is a later one in a job factory

    def description(self, lines=None):
        """Where the lines name a row's variable or the job's number, two jobs that differ."""
        lines = self.lines if lines is None else lines
        queue = "queue row in 1 2" if re.search(r"\$\((row|Process)\)", lines) else "queue"
        return f"executable = a\n{lines}\n{queue}\n"

    def as_the_ad_shows_it(self, version):
        """The description that a schedd takes it for, where two have the same ad."""
        lines = self.lines
        if Case(self.rules, lines).has(r"(?im)^accounting_?group =", r'"unset": \["accounting_group'):
            lines = re.sub(r"(?i)nice_?user = true", "max_job_retirement_time = 0", lines)
        if version < (10, 8):  # which writes the default out
            lines = lines.replace("PeriodicRemove = false", "")
        return replace(self, lines=lines)

    def optional_rules_in(self, message):
        return [it for it in self.rules if f"[{it['name']}]" in message and not it.get("mandatory")]

    def has(self, line="", rule=""):
        """Whether these regular expressions match in its lines, and in the JSON of its rules."""
        return bool(
            re.search(line, f"{self.lines}\n{self.first_lines}") and re.search(rule, json.dumps(self.rules))
        )


def named(*rules):
    return [{"name": f"r{number}", **rule} for number, rule in enumerate(rules)]


def generated(seed, topic):
    """Two cases, with one policy."""
    generator = random.Random(f"{seed} {topic}")
    lines, conditions, actions = TOPICS[topic]

    def rule(number):
        tests = {
            key: generator.choice(conditions)
            for key in generator.choice([[], ["match"], ["match"], ["unless"]])
        }
        chosen = generator.choices(actions, k=generator.choice([1, 1, 2]))
        effects = json.dumps({key: it for action in chosen for key, it in action.items()})
        return {
            "mandatory": generator.random() < 0.5,
            "sees": generator.choice(["submitted", "submitted", "edited"]),
            **tests,
            **json.loads(effects.replace("Old", f"Old{number}")),
        }

    jobs = ["\n".join(generator.sample(lines, generator.randint(0, 3))) for _ in range(3)]
    rules = named(*map(rule, range(generator.randint(1, 4))))
    return [Case(rules, own, first) for own, first in zip(jobs, jobs[1:])]


# What the shim may leave undecided: the reason, and the job's line and the rule that it takes.
UNDECIDED = [
    ("has no entry for", "", r'"(set|accounting)": .*\[(job|group)'),
    ("what is to replace the job's own", r"(?i)Project|\+N", r'"set": .*\{job'),
    ("how large +N is: it is no number", r"\+N = true", r'"\+N": {"above"'),
    ("how large request_memory will be", "TARGET.Memory|MemoryUsage", r'"request_memory": {"(above|not)"'),
    ("the value of request_memory: it is an expr", "TARGET.Memory|MemoryUsage", '"expr": "RequestMemory'),
    ("the value of +Class: it is an expr", r"\+Class = short", r"job\.\+Class"),
    ("+N: it is an expr", r"\+N = TARGET", r'job\.\+N|N > 5|"\+N": true'),
    ("how large +N will be", r"\+N = TARGET", r'"\+N": {"above"'),
    ("it holds a separator", r'"a,b"', r"concurrency_limits"),
]
# What the export may leave out: the reason, and the rule that it takes.
LEFT_OUT = [
    ("it reads what its own rule changes", r'("(unset|rewrite|default|set|append|accounting)": .*){2}'),
    ("platform is freed before any rule's edits can be seen", r'"edited".*("run_on"|"require": "Arch)'),
]


def assert_rightly_undecided(case, undecided):
    for name, message in undecided:
        own = Case([rule for rule in case.rules if rule["name"] == name], case.lines)
        assert any(reason in message and own.has(line, rule) for reason, line, rule in UNDECIDED), (
            f"UNDECIDED {message}"
        )


def exported_rules(rules, put_in_force):
    """Puts them in force, without those that the export rightly leaves out. The function lists those."""
    while lines := [it for it in put_in_force(rules) if not re.search("of grid jobs|under -spool", it)]:
        name = re.match(r"rule (\w+)", lines[0])[1]
        (rule,) = (it for it in rules if it["name"] == name)
        assert any(reason in lines[0] and re.search(text, json.dumps(rule)) for reason, text in LEFT_OUT), (
            f"LEFT {lines[0]}"
        )
        rules = [it for it in rules if it is not rule]
    return rules
