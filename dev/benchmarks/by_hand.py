"""Policies, and the transforms that an admin would write for them by hand."""

TEN = """
tables:
  classes: {short: 3600, day: 86400, week: 604800}
  tags: tags.txt
  projects: projects.map
rules:
  - name: known-tag
    mandatory: true
    unless: [{universe: scheduler}, {job: {accounting_group: {in: tags}}}]
    refuse: "{job.accounting_group} is not an accounting tag."
  - name: known-class
    match: {job: {+JobClass: {not: {in: classes}}}}
    refuse: "{job.+JobClass} is no class. Choose one of {classes}."
  - {name: default-class, default: {+JobClass: short}}
  - {name: run-time, set: {+MaxRuntime: "{classes[job.+JobClass]}"}}
  - {name: first-project, default: {+ProjectName: "{projects[user][0]}"}}
  - name: memory-cap
    mandatory: true
    match: {job: {request_memory: {above: 64GB}}}
    set: {request_memory: 64GB}
    warn: "request_memory was lowered to 64GB."
  - {name: gpus, match: {job: {request_gpus: {above: 0}}}, set: {+WantGpuPool: true}}
  - {name: scratch, require: TARGET.HasScratch}
  - {name: restarts, append: {periodic_remove: {or: NumJobStarts > 10}}}
  - {name: origin, provenance: true}
"""
TEN_BY_HAND = """
SCHEDD_CLASSAD_USER_MAP_NAMES = Tags Projects
CLASSAD_USER_MAPDATA_Tags = * tag7 yes
CLASSAD_USER_MAPDATA_Projects = * alice one,two

SUBMIT_REQUIREMENT_NAMES = Tag Class
SUBMIT_REQUIREMENT_Tag = JobUniverse == 7 || userMap("Tags", AcctGroup) =!= undefined
SUBMIT_REQUIREMENT_Tag_REASON = strcat(AcctGroup, " is not an accounting tag.")
SUBMIT_REQUIREMENT_Class = isUndefined(JobClass) || member(JobClass, {"short", "day", "week"})
SUBMIT_REQUIREMENT_Class_REASON = strcat(JobClass, " is no class.")

JOB_TRANSFORM_NAMES = Class Project Cap Gpus Scratch Restarts Origin
JOB_TRANSFORM_Class @=end
  DEFAULT JobClass "short"
  EVALSET MaxRuntime [short = 3600; day = 86400; week = 604800][JobClass]
@end
JOB_TRANSFORM_Project @=end
  REQUIREMENTS isUndefined(ProjectName)
  EVALSET ProjectName split(userMap("Projects", Owner))[0]
@end
JOB_TRANSFORM_Cap @=end
  REQUIREMENTS RequestMemory > 65536
  SET RequestMemory 65536
@end
JOB_TRANSFORM_Gpus @=end
  REQUIREMENTS RequestGPUs > 0
  SET WantGpuPool true
@end
JOB_TRANSFORM_Scratch @=end
  SET Requirements ($(MY.Requirements)) && TARGET.HasScratch
@end
JOB_TRANSFORM_Restarts @=end
  SET PeriodicRemove ($(MY.PeriodicRemove:false)) || NumJobStarts > 10
@end
JOB_TRANSFORM_Origin @=end
  SET SubmitHost "ap1.example.org"
  EVALSET SubmitClusterID ClusterId
  EVALSET SubmitProcID ProcId
@end
"""

HUNDRED = "rules:\n" + "".join(
    f"  - {{name: r{n}, match: {{job: {{+Program: p{n}}}}}, set: {{+Queue: q{n}}}}}\n" for n in range(100)
)
HUNDRED_BY_HAND = "".join(
    f"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) R{n}\n"
    f'JOB_TRANSFORM_R{n} @=end\n  REQUIREMENTS Program == "p{n}"\n  SET Queue "q{n}"\n@end\n'
    for n in range(100)
)
