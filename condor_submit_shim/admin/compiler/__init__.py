"""From the YAML policy to the data of the compiled copy, by way of validation and its own tests."""
