"""Set-up by manifest, for the operator who holds the one-time token."""
