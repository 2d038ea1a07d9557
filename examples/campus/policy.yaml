# A university's cluster: jobs say what they need, and the system that they run in is theirs to choose.
version: 2

tables:
  accounts: accounts.map

x-plain-jobs: &plain {universe: [vanilla, container]}

rules:
  - name: say-what-you-need
    match: *plain
    unless: {job: {+WantOS: "*", +DiskLoad: [low, high], +MaxHours: {above: 0}}}
    refuse: 'Every job needs lines such as +WantOS = "el9", +DiskLoad = "low" (or "high") and +MaxHours = 4.'

  - name: a-week-at-most
    match: {job: {+MaxHours: {above: 168}}, interactive: false}
    refuse: "A batch job may run for 168 hours, not {job.+MaxHours}."

  - name: own-system
    require: stringListMember(MY.WantOS, TARGET.OfferedOS)

  # Home folders are shared, so jobs run in the environment of the shell that submits them.
  - name: whole-environment
    match: *plain
    set: {getenv: true}

  - name: own-account
    match: {job: {accounting_group: {not: {in: "accounts[user]"}}}}
    refuse: "You cannot charge {job.accounting_group}. Your accounts are {accounts[user]}."
  - name: first-account
    match: {user: {in: accounts}}
    accounting: {group: "{accounts[user][0]}", requested: keep}

  # Work for a joint project goes on that project's Unix group instead.
  - name: own-project
    match: {job: {+ChargeTo: {not: {in: groups}}}}
    refuse: "You are not in the group {job.+ChargeTo}. Your groups are {groups}."
  - name: charge-project
    match: {has: +ChargeTo}
    accounting: {group: "{job.+ChargeTo}"}

x-job: &job |
  executable = simulate
  +WantOS = "el9"
  +DiskLoad = "low"
  +MaxHours = 4
  queue

tests:
  - name: a job that says what it needs
    user: alice
    submit: *job
    expect:
      AccountingGroup: chemistry.alice
      Requirements: {expr: "(stringListMember(MY.WantOS, TARGET.OfferedOS))"}

  - {name: a second account, user: alice, submit: *job, arguments: [-a, accounting_group = teaching], expect: {AcctGroup: teaching}}
  - {name: another's account, user: bob, submit: *job, arguments: [-a, accounting_group = teaching], refused: Your accounts are physics.}
  - {name: a project, groups: [users, ice], submit: *job, arguments: [-a, +ChargeTo = "ice"], expect: {AcctGroup: ice}}
  - {name: another's project, submit: *job, arguments: [-a, +ChargeTo = "ice"], refused: not in the group ice}
  - {name: too long, submit: *job, arguments: [-a, +MaxHours = 24 * 8], refused: may run for 168 hours}
  - {name: a line is missing, submit: *job, arguments: [-a, +DiskLoad =], refused: Every job needs lines}
