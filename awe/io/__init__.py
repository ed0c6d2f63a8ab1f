"""Our YAML, other tools' files and result files."""
