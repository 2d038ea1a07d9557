"""The policies and the job that several parts use."""

import os
import pwd
import re

import workspace

JOB = "universe = vanilla\nexecutable = other\narguments = $(Process)\nlog = job.log\nrequest_memory = 1GB\n"
SHIPPED = (workspace.ROOT / "site-config.yaml").read_text()
SHIPPED_RULES = re.sub(r"(?m)^(version|audit):.*", "", SHIPPED)  # the test pool gives those two itself
# It uses most of the language. RICH_JOB passes it.
RICH = """
version: 2
include: conf.d/*.yaml
user_defaults: true
audit: syslog
tables:
  classes: {short: 3600, day: 86400, week: 604800}
  tags: tags.txt
  projects: projects.map
rules:
  - name: known-tag
    unless: [{universe: scheduler}, {job: {accounting_group: {in: tags}}}]
    refuse: "{job.accounting_group} is not an accounting tag."
  - name: known-class
    match: {job: {+JobClass: {not: {in: classes}}}}
    refuse: "{job.+JobClass} is no class. Choose one of {classes}."
  - {name: default-class, default: {+JobClass: short}}
  - {name: run-time, set: {+MaxRuntime: "{classes[job.+JobClass]}"}}
  - name: own-project
    match: {job: {+ProjectName: {not: {in: "projects[user]"}}}}
    refuse: "Your projects are {projects[user]}."
  - {name: first-project, default: {+ProjectName: "{projects[user][0]}"}}
  - name: memory-cap
    match: {job: {request_memory: {above: 64GB}}}
    set: {request_memory: 64GB}
    warn: "request_memory = {job.request_memory} was lowered to 64GB."
  - {name: no-slow-disk, match: {job: {files: {under: /archive}}}, refuse: Jobs cannot use /archive.}
  - {name: too-many, match: {jobs: {above: 200000}}, refuse: "Submit fewer jobs than {jobs}."}
  - name: site-extras
    append:
      environment: {SITE: "{host}"}
      transfer_input_files: [/bin/sh]
      periodic_remove: {or: "NumJobStarts > 10"}
    unset: [notify_user]
"""
RICH_JOB = JOB + "accounting_group = tag7\n"


def shipped_with(*rules: str) -> str:
    """Each rule is the inside of a YAML mapping, without its name."""
    lines = "".join(f"  - {{name: r{number}, {rule}}}\n" for number, rule in enumerate(rules))
    return SHIPPED.replace("\n# `check`", lines + "\n# `check`")


def many_rules(*conditions: str) -> str:
    """500 rules, with the shipped ones. The conditions take turns, and `#` is the rule's number."""
    matches = (conditions[n % len(conditions)].replace("#", str(n)) for n in range(497))
    return shipped_with(*(f"match: {{{it}}}, set: {{+Rule: {n}}}" for n, it in enumerate(matches)))


MANY_RULES = many_rules("executable: program#", "group: group#", "user: 'user#-*'")


def rich_tables(tags: int = 10) -> dict[str, str]:
    return {
        "projects.map": f"* {pwd.getpwuid(os.geteuid()).pw_name} one,two\n",
        "tags.txt": "".join(f"tag{n}\n" for n in range(tags)),
    }
