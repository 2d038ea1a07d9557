# An access point of a shared, opportunistic pool: jobs belong to projects, and run in containers.
version: 2
user_defaults: true  # a user may put `+ProjectName = "..."` into their own defaults

tables:
  not-projects: [users, staff, wheel]

rules:
  - name: needs-project
    unless: [{universe: [local, scheduler]}, {has: +ProjectName}]
    refuse: 'Name your project, as in +ProjectName = "{group}".'

  - name: own-project
    match:
      - {job: {+ProjectName: {not: {in: groups}}}}
      - {job: {+ProjectName: {in: not-projects}}}
    refuse: "{job.+ProjectName} is not a project of yours. Your groups are {groups}."

  - name: charge
    accounting: {group: "group_open.{job.+ProjectName}"}

  - name: spare-the-schedd
    run: {command: [/usr/libexec/site/one-at-a-time], timeout: 600}

  - name: defaults
    default: {request_memory: 2GB, +JobDurationCategory: Medium}
    set: {+PolicyVersion: "2026.1"}

  - name: full-image-names
    match: {job: {container_image: "docker://*"}}
    set: {+OriginalImage: "{job.container_image}"}
    rewrite:
      container_image:
        - {from: '^docker://([^/]+)$', to: 'docker://library/\1'}
        - {from: '^docker://([^/.:]+/)', to: 'docker://hub.example.org/\1'}

  - name: registry
    match: {job: {container_image: "docker://*"}}
    set: {+ImageRegistry: {eval: 'split(ContainerImage, "/")[2]'}}

  - {name: any-image, match: {has: container_image}, require: TARGET.HasSingularity}
  - {name: sif-image, match: {job: {container_image: "*.sif"}}, require: TARGET.CanMountSif}
  - {name: cvmfs-image, match: {job: {container_image: {under: /cvmfs}}}, require: TARGET.HasCvmfs}
  - {name: docker-image, match: {job: {container_image: "docker://*"}}, require: TARGET.CanPullImages}
  - name: fetched-image
    match: {job: {container_image: "*://*"}}
    unless: {job: {container_image: "docker://*"}}
    require: stringListIMember(split("{job.container_image}", ":")[0], TARGET.HasFileTransferPluginMethods)

  # Jobs stay on our own machines unless they ask to go further.
  - name: stay-home
    unless: {job: {+WantOtherPools: true}}
    require: TARGET.PoolName =?= "home"

tests:
  - name: a project from the user's defaults
    user: alice
    groups: [users, birds]
    defaults: +ProjectName = "birds"
    submit: "executable = count\nqueue"
    expect: {AccountingGroup: group_open.birds.alice, RequestMemory: 2048, JobDurationCategory: Medium, PolicyVersion: "2026.1"}

  - name: a short image name
    groups: [birds]
    submit: |
      universe = container
      container_image = docker://python:3
      executable = count
      +ProjectName = "birds"
      queue
    expect:
      ContainerImage: docker://hub.example.org/library/python:3
      OriginalImage: docker://python:3
      ImageRegistry: hub.example.org
      Requirements: {expr: (TARGET.HasSingularity) && (TARGET.CanPullImages) && (TARGET.PoolName =?= "home")}

  - name: an image file in CVMFS, on any pool
    groups: [birds]
    defaults: +ProjectName = "birds"
    submit: "executable = count\ncontainer_image = /cvmfs/images/r.sif\n+WantOtherPools = true\nqueue"
    expect:
      Requirements: {expr: (TARGET.HasSingularity) && (TARGET.CanMountSif) && (TARGET.HasCvmfs)}

  - name: an image that a plug-in fetches
    groups: [birds]
    defaults: +ProjectName = "birds"
    submit: "executable = count\ncontainer_image = osdf:///birds/r\n+WantOtherPools = true\nqueue"
    expect:
      Requirements:
        expr: >-
          (TARGET.HasSingularity)
          && (stringListIMember(split("osdf:///birds/r", ":")[0], TARGET["HasFileTransferPluginMethods"]))

  - {name: no project, submit: "executable = count\nqueue", refused: Name your project}
  - name: a group that is no project
    groups: [users, birds]
    submit: "executable = count\n+ProjectName = \"users\"\nqueue"
    refused: Your groups are users, birds.
