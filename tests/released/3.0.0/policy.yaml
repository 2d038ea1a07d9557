version: 2
submit_host: ap1.example.org
audit: none
stamp: true
opt_out: {groups: [nobody-here]}
dag_nodes: shim
user_defaults: true
include: conf.d/*.yaml
tables:
  classes: {short: 3600, day: 86400}
  tags: tags.txt
platforms:
  linux: {opsys: LINUX, arch: X86_64}
  arm: {opsys: LINUX, arch: aarch64, require: 'TARGET.Site =!= "{host}"'}
rules:
  - {name: accounting, mandatory: true, accounting: {group: fixed, requested: keep}}
  - {name: provenance, provenance: true}
  - {name: values, set: {+Text: "on {host}", +Sum: {expr: 1 + 1}}, default: {request_memory: 1GB}}
  - {name: paths, paths: {'Z:': /z}, require: TARGET.Cpus > 0, run_on: [linux, arm]}
  - {name: builds, match: {executable: a}, builds: {arm: "{executable}.{arch}"}}
  - {name: retired, unless: {executable: a}, refuse: no longer}
checks: {unquoted-platform: fix}
tests:
  - {name: retired, submit: "executable = b\nqueue", refused: no longer}
