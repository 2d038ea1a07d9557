"""`report`: from the audit sink's lines (sources), by way of records (lines), to sums (summary)."""
