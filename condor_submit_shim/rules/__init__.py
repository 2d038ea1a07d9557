"""The parts of a rule. Each condition, action and check is one file; `parts.py` says what it holds."""
