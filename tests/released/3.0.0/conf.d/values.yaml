# Twenty rules in all, so that the compiled copy has an index and packed rules.
rules:
  - {name: tag, match: {job: {+Tag: {not: {in: tags}}}}, refuse: "{job.+Tag} is no tag"}
  - {name: class, match: {has: +Class}, set: {+Runtime: "{classes[job.+Class]}"}}
  - {name: cap, match: {job: {request_memory: {above: 4GB}}}, set: {request_memory: 4GB}, warn: lowered}
  - {name: cores, match: {expr: RequestCpus > 2}, append: {environment: {WIDE: "{env.WIDTH|host}"}}}
  - {name: quiet, match: {jobs: {at_least: 1}}, unset: [notify_user]}
  - {name: mirror, match: {job: {+Image: {regex: '^old/'}}}, rewrite: {+Image: {from: ^old, to: new}}}
  - {name: name, match: {env: {NAMED: "*"}}, run: {command: [/bin/echo, '{"set": {"+Named": true}}']}}
  - {name: terse, match: {env: {NAMED: "*"}}, options: [-terse]}
  - {name: archive, match: {job: {files: {under: /archive}}}, refuse: not there}
  - {name: team, match: {group: nobody-here}, accounting: {group: team, requested: if-member, subgroups: true}}
  - {name: robots, match: {user: "robot-*", host: ap1}, set: {priority: -1}}
  - {name: remote, match: {schedd: elsewhere}, warn: "sent elsewhere"}
  - {name: grid, match: {universe: grid, grid_type: arc}, default: {arc_rte: ENV/PROXY}}
  - {name: shells, mode: observe, match: {interactive: false}, refuse: only observed}
