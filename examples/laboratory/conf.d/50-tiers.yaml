# Guests may run only a few jobs at a time, and finished jobs stay visible for an hour.
tables:
  tiers: {guests: 1, students: 24}

rules:
  - name: tier
    require: "(SubmitterUserResourcesInUse ?: 0) < {tiers[group]}"
  - name: stay-visible
    append:
      leave_in_queue: {or: "JobStatus == 4 && time() - CompletionDate < 3600"}

tests:
  - name: finished jobs stay visible
    groups: [guests]
    submit: "executable = fit\nqueue"
    expect: {LeaveJobInQueue: {expr: JobStatus == 4 && time() - CompletionDate < 3600}}
