"""The `dejacrash` command."""
