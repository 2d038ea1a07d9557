"""What the admin asked for. Submissions use `model`, `matching` and `compiled`, and no more."""
