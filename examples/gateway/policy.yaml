# A gateway, where a portal or a grid service submits for its users, in terms of its own.
version: 2

tables:
  trainees: trainees.txt  # a nightly job writes it from the course database, and reloads

rules:
  - name: defaults
    default:
      request_cpus: "{job.+GridCores}"
      +RequestMemory: {expr: 3891 * RequestCpus}
    append:
      environment: {LC_ALL: C, HDF5_USE_FILE_LOCKING: "FALSE"}
    unset: [periodic_remove]
  - name: grid-requests
    set: {request_memory: "{job.+GridMemory}", +MaxRuntime: {eval: 60 * GridMinutes}}

  - name: whole-node
    match: {job: {+WholeNode: true}}
    set: {request_cpus: TARGET.TotalCpus, request_memory: TARGET.TotalMemory}

  - {name: interactive, match: {interactive: true}, require: TARGET.Group == "interactive"}
  - name: batch
    match: {interactive: false}
    unless: {user: {in: trainees}}
    require: TARGET.Group == "compute"
  - name: training
    match: {interactive: false, user: {in: trainees}}
    require: TARGET.Group == "compute" || TARGET.Group == "training"

  # For this tool, the size of the input (in KiB) decides.
  - name: large-assembly
    match: {executable: assemble, expr: DiskUsage > 1024 * 1024}
    set: {request_cpus: 8, request_memory: 60GB}
  - name: huge-assembly
    match: {executable: assemble, expr: DiskUsage > 50 * 1024 * 1024}
    refuse: This input is too large to assemble here.
  - name: trusted-assembly
    match: {executable: assemble, group: curators}
    set: {request_cpus: 2, request_memory: 100GB}

  # The schedd fills these in when the job is matched.
  - name: where-it-ran
    set: {+RanAtSite: "$$(Site:unknown)", +RanOnMachine: "$$(Machine:unknown)"}

tests:
  - name: a grid job's own terms
    submit: |
      executable = pilot
      environment = "LC_ALL=de_DE"
      periodic_remove = NumJobStarts > 1
      +GridCores = 4
      +GridMinutes = 90
      queue
    expect:
      RequestCpus: 4
      RequestMemory: {expr: 3891 * RequestCpus}
      MaxRuntime: 5400
      Environment: LC_ALL=de_DE HDF5_USE_FILE_LOCKING=FALSE
      PeriodicRemove: null
      RanAtSite: $$(Site:unknown)
      Requirements: {expr: (TARGET.Group == "compute")}

  - name: an interactive job
    arguments: [-interactive]
    submit: "executable = pilot\nqueue"
    expect: {Requirements: {expr: (TARGET.Group == "interactive")}}

  - name: a trainee
    user: carol
    submit: "executable = pilot\nqueue"
    expect: {Requirements: {expr: (TARGET.Group == "compute" || TARGET.Group == "training")}}

  - name: a whole node
    submit: "executable = pilot\n+WholeNode = true\n+GridMemory = 100\nqueue"
    expect: {RequestMemory: {expr: TARGET.TotalMemory}}

  - {name: a large input, submit: "executable = assemble\ndisk_usage = 2000000\nqueue", expect: {RequestCpus: 8}}
  - {name: a huge input, submit: "executable = assemble\ndisk_usage = 60000000\nqueue", refused: too large}
  - {name: a curator, groups: [curators], submit: "executable = assemble\nqueue", expect: {RequestMemory: 102400}}
