# What came with 3.0.0.
patterns:
  tiers: {"T1_*": 1, "/^T2_/": 2, "*": 9}
rules:
  - {name: site, match: {has: +Zone}, default: {+Site: "{job.+Zone}"}}
  - name: tier
    sees: edited
    on_error: refuse
    at_schedd: false
    match: {has: +Site}
    unless: {job: {requirements: {mentions: Tier}}}
    set: {+Tier: "{tiers[job.+Site]}", +Half: {eval: RequestMemory / 2}}
