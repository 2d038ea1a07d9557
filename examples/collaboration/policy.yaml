# A large collaboration: every job names an approved accounting tag, and says how much disk it needs.
version: 2

tables:
  tags: tags.txt

x-workflow-managers: &managers {universe: scheduler}
x-pilots: &pilots {job: {+IsPilot: true}}

rules:
  - name: needs-tag
    unless: [*managers, *pilots, {has: accounting_group}]
    refuse: Every job needs an accounting tag, such as `accounting_group = sky.dev.search`.

  - name: known-tag
    match: {job: {accounting_group: {not: {in: tags}}}}
    unless: [*managers, *pilots]
    refuse: "{job.accounting_group} is not an accounting tag."

  - name: needs-disk
    unless: [{universe: [scheduler, local]}, {has: request_disk}]
    refuse: Say how much disk the job needs, such as `request_disk = 2GB`.

  - name: no-getenv
    match: {job: {getenv: true}}
    refuse: "List the variables that the job needs, such as `getenv = PATH, HOME`."

  # The tag is for the books. The pool shares its time out by user.
  - name: tag-for-the-books
    set:
      +SearchTag: "{job.accounting_group}"
      +SearchUser: "{job.accounting_group_user|user}"
  - name: share-by-user
    unless: *managers  # a DAG's nodes inherit its tag
    unset: [accounting_group, accounting_group_user]

  - name: defaults
    default: {request_memory: 2048}
    set: {+ProjectName: Sky}

tests:
  - name: a tagged job
    user: alice
    submit: |
      executable = search
      accounting_group = sky.prod.search
      request_disk = 1GB
      getenv = PATH
      queue
    expect: {SearchTag: sky.prod.search, SearchUser: alice, AcctGroup: null, RequestMemory: 2048, ProjectName: Sky}

  - name: a shared account names its user
    submit: |
      executable = search
      accounting_group = sky.dev.noise
      accounting_group_user = bob
      request_disk = 1GB
      queue
    expect: {SearchUser: bob, AccountingGroup: null}

  - name: a DAG needs neither a tag nor disk
    submit: "universe = scheduler\nexecutable = dagman\nqueue"
    expect: {ProjectName: Sky}

  - name: a DAG keeps its tag, for its nodes
    submit: "universe = scheduler\nexecutable = dagman\naccounting_group = sky.dev.noise\nqueue"
    expect: {AcctGroup: sky.dev.noise}

  - name: a pilot needs no tag
    submit: "executable = pilot\n+IsPilot = true\nrequest_disk = 1GB\nqueue"
    expect: {RequestMemory: 2048}

  - {name: no tag, submit: "executable = search\nrequest_disk = 1\nqueue", refused: needs an accounting tag}
  - {name: a wrong tag, submit: "executable = search\naccounting_group = sky\nqueue", refused: sky is not an accounting tag}
  - {name: no disk, submit: "executable = search\nqueue", refused: how much disk}
  - {name: the whole environment, submit: "executable = search\ngetenv = True\nqueue", refused: List the variables}
