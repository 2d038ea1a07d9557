"""What generated policies and jobs are made of, for the tests that compare the shim with the export."""

from support.harness import ME

HEAD = {
    "version": 2,
    "platforms": {
        "linux": {"opsys": "LINUX", "arch": "X86_64"},
        "arm": {"opsys": "LINUX", "arch": "aarch64"},
        "windows": {"opsys": "WINDOWS", "arch": "X86_64", "require": "HasPython =!= false"},
    },
    "tables": {
        "classes": {"short": 3600, "Long": 86400, "Émile": 1},
        "notes": {"red": "", "é": "accent", **{f"note{n}": n for n in range(40)}},
        "tags": ["red", "blue", "émile", *(f"tag{n}" for n in range(40))],
        "projects": {ME.user: ["one", "Two"], "bob": ["three"]},
        "homes": {ME.group: "home", "other": "away"},
    },
}
TEXTS = ["short", "long", "two", "red", "a b", "it's", r"x\"y", r"c:\tmp", "$(DOLLAR)(x)", "é", "ÉMILE", "12"]
# By topic: a job's lines, conditions and actions that have a bearing on each other.
TOPICS = {
    "attributes": (
        [
            *(f'+{name} = "{text}"' for name in ("Class", "Project") for text in TEXTS),
            "+Class = 7",
            "+N = 3",
            "+N = 2 * 20",
            "+N = true",
            *('MY.Class = "short"', 'my.PROJECT = "$(row)"', "+N = $(Process)", "+Class = short"),
            *('+Project = "p.$(Cluster)"', '+Class = ""', "+N = $(row) * 7"),
        ],
        [
            {"has": "+Class"},
            {"has": ["+Project", "+N"]},
            {"job": {"+Class": ["s*", "?", "ém*"]}},
            {"job": {"+Class": ["LONG", 7]}},
            {"job": {"+Class": {"in": "classes"}}},
            {"job": {"+Class": {"not": {"in": "tags"}}}},
            {"job": {"+Class": {"regex": "^[a-m]"}}},
            {"job": {"+Class": "{job.+Project}"}},
            {"job": {"+Project": {"not": {"in": "projects[user]"}}}},
            {"job": {"+N": {"above": 10}}},
            {"job": {"+N": True}},
            {"expr": 'Class == "short" || N > 5'},
            {"expr": 'Project =?= "{projects[user][1]}"'},
        ],
        [
            {"set": {"+Class": "long"}},
            {"default": {"+Class": "short"}},
            {"default": {"+Project": "{projects[user][0]}"}},
            {"set": {"+Time": "{classes[job.+Class]}"}},
            {"set": {"+Note": "{notes[job.+Class]}"}},
            {"set": {"+Copy": "{job.+Class}"}},
            {"set": {"+Project": "{job.+Class|user}-{job.+N}"}},
            {"set": {"+N": {"expr": "{job.+N} + 1"}}},
            {"set": {"+Same": {"expr": 'Name == "{job.+Project}"'}}},
            {"set": {"+Home": "{homes[group]} on {host}", "+N": 5}},
            {"set": {"batch_name": "{job.+Project}"}},
            {"unset": ["+Class"]},
            {"unset": ["+Project", "+N"]},
            {"rewrite": {"+Project": {"from": "^(.)", "to": r"\1-"}}},
            {"rewrite": {"+Class": {"from": "o+", "to": "0"}}},
            {"rewrite": {"+Project": {"from": "[^a-zA-Z0-9]", "to": "_"}}},
            {"require": 'TARGET.Kind =!= "{job.+Class}"'},
            {"warn": "{job.+Class} is not among {classes}, {user}."},
            {"refuse": "Not {job.+Project}, but {projects[user]}."},
        ],
    ),
    "resources": (
        [
            *(f"request_memory = {it}" for it in ("512", "100GB")),
            *(f"request_cpus = {it}" for it in (1, 8)),
            *(f"request_gpus = {it}" for it in (0, 2)),
            *("request_disk = 0", "request_disk = 5GB", "request_fpgas = 1", "+RequestMemory = 70000"),
            *(
                "requirements = Red || Blue",
                'requirements = OpSys == "WINDOWS"',
                "requirements = TARGET.Cpus > 2",
            ),
            *(
                "RequestMemory = 80000",
                "RequestCpus = $(row)",
                "request_memory = $(row)0GB",
                "+RequestGPUs = 1",
            ),
            *(
                "request_memory = 1024 * 80",
                "request_cpus = MY.Cores\n+Cores = 6",
                "request_memory = TARGET.Memory",
            ),
            "request_memory = ifThenElse(MemoryUsage =!= undefined, MemoryUsage * 3, 2048)",
            *('requirements = TARGET.Arch == "aarch64"', "universe = local", "universe = scheduler"),
        ],
        [
            {"job": {"request_memory": {"above": "64GB"}}},
            {"job": {"request_cpus": {"at_least": 4}}},
            {"job": {"request_gpus": {"above": 0}}},
            {"job": {"request_disk": {"above": "1GB"}}},
            {"has": "request_gpus"},
            {"expr": "RequestMemory > 4096 * RequestCpus"},
            {"universe": "vanilla"},
        ],
        [
            *({"set": {"request_memory": it}} for it in ("64GB", 300)),
            *({"set": {key: n}} for key in ("request_cpus", "request_gpus") for n in (1, 4)),
            {"set": {"request_gpus": 0}},
            {"set": {"request_disk": "1GB"}},
            {"set": {"+RequestFpgas": 2}},
            {"default": {"request_gpus": 1}},
            {"unset": ["request_gpus"]},
            *(
                {"require": it}
                for it in ("Green", "TARGET.Cpus <= 16", 'Arch != "ppc64le"', "Memory > 1 || Green")
            ),
            {"append": {"requirements": {"and": "Yellow"}}},
            *({"run_on": it} for it in (["arm"], ["linux", "windows"])),
            {"refuse": "Too large."},
        ],
    ),
    "accounting": (
        [
            *(f"accounting_group = {it}" for it in ("red", f"g_{ME.group}", f"G_{ME.group}.sub", "a.b")),
            *("accounting_group_user = someone", "nice_user = true", '+AccountingGroup = "blue.x"'),
            *("AccountingGroup = red", "accounting_group = g$(row)", '+AcctGroup = "red"', "NiceUser = true"),
            "universe = grid\ngrid_resource = condor s p",
        ],
        [
            {"has": "accounting_group"},
            {"job": {"accounting_group": {"in": "tags"}}},
            {"job": {"accounting_group": "g_*"}},
            {"group": ME.group},
            {"user": {"in": "projects"}},
            {"group": {"in": "tags"}},
            {"grid_type": "condor"},
        ],
        [
            *(
                {"accounting": {"group": "g_{group}", "requested": it}}
                for it in ("override", "keep", "if-member")
            ),
            {"accounting": {"group": "g_{group}", "requested": "if-member", "subgroups": True}},
            {"accounting": {"group": "{homes[group]}.{user}"}},
            {"set": {"+AccountingGroup": "stale.name"}},
            {"set": {"accounting_group": "fixed"}},
            {"set": {"accounting_group_user": "pool"}},
            {"default": {"accounting_group": "usual"}},
            {"set": {"+Charged": "{job.accounting_group}"}},
            {"unset": ["accounting_group"]},
            {"provenance": True},
            {"refuse": "{job.accounting_group} is no tag."},
        ],
    ),
    "lists": (
        [
            *(
                "arguments = -v x",
                "arguments = \"-w 'x y'\"",
                "environment = A=1;SITE=own",
                "environment = \"B='2 3'\"",
            ),
            *(
                "transfer_input_files = f1, d1/f2",
                "concurrency_limits = db",
                "periodic_remove = NumJobStarts > 3",
            ),
            *(
                "notify_user = a@example.org",
                "output = d1/out",
                "initialdir = d1",
                "priority = 5",
                "max_retries = 2",
            ),
            *(
                "output = out.$(Cluster).$(Process)",
                "arguments = -v $(Cluster) $(row)",
                "Args = -v.$(Process)",
            ),
            *('transfer_input_files = "f1, f2"', 'transfer_input_files = ""', "TransferInputFiles = f$(row)"),
            *(
                "concurrency_limits =",
                '+NotifyUser = "b@example.org"',
                "+JobPrio = 3",
                "PeriodicRemove = false",
            ),
        ],
        [
            {"job": {"arguments": "-v*"}},
            {"job": {"files": {"under": "WORK/d1"}}},
            {"job": {"transfer_input_files": "*/f2"}},
            {"job": {"concurrency_limits": "db"}},
            {"job": {"priority": {"above": 2}}},
            {"job": {"max_retries": {"at_most": 2}}},
            {"has": "notify_user"},
            {"executable": "[ab]"},
            {"job": {"arguments": {"regex": "[(). $]"}}},
            {"job": {"output": {"regex": "[.][0-9]+$"}}},
        ],
        [
            {"append": {"environment": {"SITE": "{host}", "WHO": "{user} it's"}}},
            {"append": {"arguments": ["--site", "a b"]}},
            {"append": {"transfer_input_files": ["f1", "f2"]}},
            {"append": {"concurrency_limits": ["db", "{user}"]}},
            *({"append": {"periodic_remove": {it: "Old"}}} for it in ("or", "and")),
            {"set": {"periodic_remove": "Never", "priority": 1}},
            {"set": {"concurrency_limits": "b, A"}},
            {"default": {"notify_user": "{user}@example.org"}},
            {"unset": ["notify_user", "periodic_remove"]},
            {"rewrite": {"notify_user": {"from": "@.*$", "to": "@site.example.org"}}},
            {"rewrite": {"notify_user": {"from": "[^a-z.]", "to": "_"}}},
            {"warn": "Careful."},
        ],
    ),
}
