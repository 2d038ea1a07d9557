"""The parts of the `accounting` action that a routine submission does not need."""
