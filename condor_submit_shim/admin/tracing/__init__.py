"""For `trace`: queues, histories and event logs, and the job ids in them."""
