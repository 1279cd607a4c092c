"""The `/triage` commands. No I/O."""
