# A login node for several experiments, whose jobs go to remote schedds and on to the grid.
version: 2
on_error: refuse  # also if a program fails

tables:
  experiments: experiments.map
  schedds: {dusk: [ap2.example.org, ap3.example.org], dawn: [ap3.example.org, ap4.example.org]}

rules:
  - name: we-pick-the-schedd
    unless: {schedd: local}
    refuse: Leave out -name and -remote; a schedd is picked for you.

  # A job's experiment is in +Experiment, else in the variable EXPERIMENT, else the user's first.
  - name: needs-experiment
    unless: {user: {in: experiments}}
    refuse: You are in no experiment yet. Please ask your experiment's computing contact.
  - name: experiment
    default: {+Experiment: "{env.EXPERIMENT|experiments[user][0]}"}
  - name: own-experiment
    sees: edited
    match: {job: {+Experiment: {not: {in: "experiments[user]"}}}}
    refuse: "That is not your experiment. Yours are {experiments[user]}."
  - name: charge
    accounting: {group: "group_{job.+Experiment}"}

  - name: credential
    run: {command: [/usr/libexec/site/check-token, --hours, "3", --renew, /usr/libexec/site/get-token], timeout: 120}
  - name: schedd
    run: {command: [/usr/libexec/site/pick-schedd, "{schedds[job.+Experiment]}"], timeout: 5}
    options: [-spool]

  - name: defaults
    default: {request_memory: 2GB, request_disk: 10GB, +Lifetime: 28800, +Usage: dedicated}
  - name: like-this-host
    default: {+DesiredOS: EL9}
  - name: default-image
    match: {universe: vanilla}  # a job with an image of its own counts as `container`
    set: {universe: container, container_image: "docker://hub.example.org/el9"}
  - name: stamp
    provenance: true
    set: {+ClientVersion: "2026.1"}

  - name: fitting-machine
    require: TARGET.OfferedOS == MY.DesiredOS && stringListIMember(MY.Usage, TARGET.Usages)
  - name: not-the-last-two
    set: {job_machine_attrs: Machine, job_machine_attrs_history_length: 2}
    require: TARGET.Machine =!= MachineAttrMachine0 && TARGET.Machine =!= MachineAttrMachine1
  - {name: wanted-sites, match: {has: +Sites}, require: "stringListIMember(TARGET.Site, MY.Sites)"}
  - {name: blocked-sites, match: {has: +NotSites}, require: "!stringListIMember(TARGET.Site, MY.NotSites)"}

x-job: &job "executable = reco\nqueue"

tests:
  - name: the first experiment is the default
    user: alice
    submit: *job
    expect:
      AccountingGroup: group_dusk.alice
      Lifetime: 28800
      DesiredOS: EL9
      ContainerImage: docker://hub.example.org/el9
      SubmitClusterID: 1

  - name: a choice of sites
    user: alice
    submit: "executable = reco\n+Sites = \"north,south\"\n+NotSites = \"west\"\nqueue"
    expect:
      Requirements:
        expr: >-
          (TARGET.OfferedOS == MY.DesiredOS && stringListIMember(MY.Usage, TARGET.Usages))
          && (TARGET.Machine =!= MachineAttrMachine0 && TARGET.Machine =!= MachineAttrMachine1)
          && (stringListIMember(TARGET.Site, MY.Sites)) && (!stringListIMember(TARGET.Site, MY.NotSites))

  - {name: the variable picks another, user: alice, env: {EXPERIMENT: dawn}, submit: *job, expect: {AcctGroup: group_dawn}}
  - {name: not a member, user: bob, env: {EXPERIMENT: dusk}, submit: *job, refused: Yours are dawn.}
  - {name: in no experiment, user: carol, submit: *job, refused: in no experiment yet}
  - {name: a schedd of one's own, user: alice, arguments: [-name, ap9], submit: *job, refused: a schedd is picked}
