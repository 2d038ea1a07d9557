"""For `trace`: queues, histories, event logs and batch systems, and the job ids in them."""
