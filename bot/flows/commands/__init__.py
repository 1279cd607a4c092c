"""Carries out `/triage` commands."""
