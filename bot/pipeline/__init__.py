"""Load, decide, apply. Each module here runs those steps for one task; start at `reconcile`."""
