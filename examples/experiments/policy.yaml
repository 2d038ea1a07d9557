# A login node for several experiments, whose jobs go to remote schedds and on to the grid.
version: 2

tables:
  experiments: experiments.map  # each user's; the first is their default

rules:
  - name: we-pick-the-schedd
    unless: {schedd: local}
    refuse: Leave out -name and -remote; a schedd is picked for you.

  - name: own-experiment
    match: {env: {EXPERIMENT: {not: {in: "experiments[user]"}}}}
    refuse: "You are not in {env.EXPERIMENT}. Your experiments are {experiments[user]}."
  - name: charge
    set: {+Experiment: "{env.EXPERIMENT|experiments[user][0]}"}
    accounting: {group: "group_{env.EXPERIMENT|experiments[user][0]}"}

  - name: credential
    run: {command: [/usr/libexec/site/check-token, --hours, "3"]}
  - name: schedd
    run: {command: [/usr/libexec/site/pick-schedd, ap2.example.org, ap3.example.org], timeout: 5}
    options: [-spool]

  - name: defaults
    default: {request_memory: 2GB, request_disk: 10GB, +Lifetime: 28800, +DesiredOS: EL9}
    set: {job_machine_attrs: Machine, job_machine_attrs_history_length: 2}
    provenance: true
    require: >-
      TARGET.Machine =!= MachineAttrMachine0 && TARGET.Machine =!= MachineAttrMachine1
      && TARGET.OfferedOS == MY.DesiredOS
  - {name: wanted-sites, match: {has: +Sites}, require: "stringListIMember(TARGET.Site, MY.Sites)"}
  - {name: blocked-sites, match: {has: +NotSites}, require: "!stringListIMember(TARGET.Site, MY.NotSites)"}

tests:
  - name: the first experiment is the default
    user: alice
    submit: "executable = reco\nqueue"
    expect: {Experiment: dusk, AccountingGroup: group_dusk.alice, Lifetime: 28800}

  - name: the environment picks another
    user: alice
    env: {EXPERIMENT: dawn}
    submit: "executable = reco\nqueue"
    expect: {AccountingGroup: group_dawn.alice}

  - {name: not a member, user: bob, env: {EXPERIMENT: dusk}, submit: "executable = reco\nqueue", refused: Your experiments are dawn.}
  - {name: a schedd of one's own, arguments: [-name, ap9], submit: "executable = reco\nqueue", refused: a schedd is picked}
