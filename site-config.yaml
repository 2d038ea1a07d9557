# The policy of condor-submit-shim. An edit takes effect with: condor-submit-shim reload
# Every key is described in condor-submit-shim-policy(5), and in docs/policy.md and docs/rules.md.
version: 2

mode: enforce      # observe: change nothing, and record what would have changed
opt_out: everyone  # or nobody, or {users: [...], groups: [...]}
on_error: submit   # refuse: turn away what the shim cannot decide
audit: syslog      # or none, or a file such as /var/log/condor-submit-shim/{user}.jsonl
dag_nodes: shim    # direct: DAGMan submits a DAG's nodes by itself, without the policy
stamp: true        # each job carries what the policy did to it: condor-submit-shim explain --job ID

# Names for the machines in the pool, as `condor_status -af OpSys Arch` shows them.
platforms:
  linux: {opsys: LINUX, arch: X86_64}
  linux-arm: {opsys: LINUX, arch: aarch64}
  windows: {opsys: WINDOWS, arch: X86_64}

rules:
  # Charge each job to its owner's Unix group, as group_<group>.<user>.
  - name: accounting
    # mandatory: true  # also for users who opt out
    accounting:
      group: "group_{group}"
      requested: keep  # a job that names its own group keeps it
      # requested: override  # charge the Unix group, whatever the job asks for
    set:
      +Agroup: "group_{group}"

  # Record where a job came from: SubmitHost, SubmitClusterID and SubmitProcID.
  - name: provenance
    provenance: true

  # `executable = povray.$$(OpSys).$$(Arch)`, or any name of that kind, runs on each platform that has a file.
  - name: as-written
    match: {executable: ["*$$(*", "*$$(*/*"]}  # in the file's name, or in a folder's
    unless: {job: {transfer_executable: false}}  # nothing says which machines have such a program
    builds: as-written

  # An example: `executable = povray` runs wherever one of these files lies beside it, and where
  # povray itself can run. With none of them, the job is left alone.
  - name: povray
    match: {executable: povray}
    unless: {job: {transfer_executable: false}}
    builds:
      linux: "{executable}.LINUX.X86_64"
      linux-arm: "{executable}.LINUX.aarch64"
      windows: "{executable}.WINDOWS.X86_64"

# `check` and `reload` run these. Keep them in step with the rules.
tests:
  - name: a job is charged to its owner's group
    user: alice
    groups: [physics]
    submit: |
      executable = analyse
      queue
    expect:
      AccountingGroup: group_physics.alice
      Agroup: group_physics
      SubmitClusterID: 1

  - name: povray runs where it has a build
    submit: |
      executable = povray
      queue
    files: [povray.LINUX.X86_64, povray.WINDOWS.X86_64]
    runs:
      linux: povray.LINUX.X86_64
      windows: povray.WINDOWS.X86_64

  - name: so does a name with $$(...) in it
    submit: |
      executable = povray.$$(OpSys).$$(Arch)
      queue
    files: [povray.LINUX.aarch64, povray.WINDOWS.X86_64]
    runs:
      linux-arm: povray.LINUX.aarch64
      windows: povray.WINDOWS.X86_64
