"""Real jobs, from a queue, a history or a file of ads: what the policy did to them, and would do."""
