# A laboratory's batch farm: classes of run time, caps, and shares for each working group.
version: 2
include: conf.d/*.yaml

tables:
  classes: {coffee: 1200, lunch: 7200, day: 86400, week: 604800}
  accounts: accounts.csv
  suspended: [mallory, trudy]

rules:
  - name: suspended
    match: {user: {in: suspended}}
    refuse: Your batch access is suspended. Please write to the help desk.

  - name: known-class
    match: {job: {+JobClass: {not: {in: classes}}}}
    refuse: "{job.+JobClass} is no class. Choose one of {classes}."
  - name: default-class
    unless: {has: +MaxRuntime}
    default: {+JobClass: coffee}
  - name: run-time
    default: {+MaxRuntime: "{classes[job.+JobClass]}"}
  - name: longest-run
    match: {job: {+MaxRuntime: {above: 604800}}, interactive: false}
    set: {+MaxRuntime: 604800}
    warn: "+MaxRuntime = {job.+MaxRuntime} was lowered to 604800, which is a week."

  - name: defaults
    default: {request_cpus: 1, request_memory: 2GB, request_disk: 20GB}
  - name: gpu-length
    match: {job: {request_gpus: {above: 0}}}
    default: {+GpuLength: medium}

  - name: too-many
    match: {jobs: {above: 20000}}
    refuse: "Submit at most 20,000 jobs at a time, not {jobs}."
  - name: too-many-there
    match: {schedd: "small-*", jobs: {above: 1000}}
    refuse: That schedd takes at most 1,000 jobs at a time.

  - name: slow-disk
    match: {job: {initialdir: {under: /archive}}}
    refuse: Jobs cannot start in /archive. Copy what you need to /scratch.

  # The primary Unix group pays, unless the job names another of the user's, or a subgroup of one.
  # A user whose group accounts.csv lacks is refused.
  - name: charge
    mandatory: true
    accounting: {group: "{accounts[group]}", requested: if-member, subgroups: true}
  - name: limits
    append: {concurrency_limits: ["{job.accounting_group}", "user_{user}"]}

tests:
  - name: a job that asks for nothing
    user: alice
    groups: [muons]
    submit: "executable = fit\nqueue"
    expect:
      JobClass: coffee
      MaxRuntime: 1200
      RequestMemory: 2048
      AccountingGroup: group_beam.alice
      ConcurrencyLimits: group_beam,user_alice

  - name: a class and a subgroup
    user: alice
    groups: [muons, lattice]
    submit: "executable = fit\n+JobClass = \"Day\"\naccounting_group = group_theory.qcd\nqueue"
    expect: {MaxRuntime: 86400, AccountingGroup: group_theory.qcd.alice}

  - name: too long
    groups: [muons]
    submit: "executable = fit\n+MaxRuntime = 14 * 86400\nqueue"
    expect: {MaxRuntime: 604800, JobClass: null}
    warns: longest-run
    warning: 14 * 86400 was lowered

  - {name: a GPU job, groups: [muons], submit: "executable = fit\nrequest_gpus = 1\nqueue", expect: {GpuLength: medium}}
  - {name: no class, submit: "executable = fit\n+JobClass = \"year\"\nqueue", refused: "one of coffee, lunch, day, week"}
  - {name: too many, submit: "executable = fit\nqueue 10001 n in (1 2)", refused: not 20002}
  - {name: too many there, arguments: [-name, small-1], submit: "executable = fit\nqueue 1001", refused: That schedd}
  - {name: in the archive, directory: /archive/2019, submit: "executable = fit\nqueue", refused: cannot start in /archive}
  - {name: another's group, groups: [muons], submit: "executable = fit\naccounting_group = group_theory\nqueue", refused: "use one of: group_beam"}
  - {name: no account, groups: [visitors], submit: "executable = fit\nqueue", refused: no entry for visitors}
  - {name: suspended, user: mallory, submit: "executable = fit\nqueue", refused: is suspended}
