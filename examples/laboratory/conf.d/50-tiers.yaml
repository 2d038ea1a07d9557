# A user may use so many cores at a time, by the first of their groups that is a tier.
# Finished jobs stay visible for an hour.
tables:
  tiers: {guests: 1, students: 24, staff: 200}

rules:
  - name: tier
    require: "(SubmitterUserResourcesInUse ?: 0) < {tiers[groups]}"
  - name: stay-visible
    append:
      leave_in_queue: {or: "JobStatus == 4 && time() - CompletionDate < 3600"}

tests:
  - name: a guest's job
    groups: [guests]
    submit: "executable = fit\nqueue"
    expect:
      Requirements: {expr: "((SubmitterUserResourcesInUse ?: 0) < 1)"}
      LeaveJobInQueue: {expr: JobStatus == 4 && time() - CompletionDate < 3600}
