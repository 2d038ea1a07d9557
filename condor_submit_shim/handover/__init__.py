"""From the Plan to the exec. Nothing else knows how a change is spelled for the real binary."""
