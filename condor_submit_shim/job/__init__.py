"""One job's values, as rules see them: what HTCondor makes of the text, and never the text itself."""
