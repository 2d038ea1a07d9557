"""What the admin asked for. A submission uses the model and the compiled copy, never the YAML."""
