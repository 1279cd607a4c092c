"""Keeps each repository's installation, config and registry up to date."""
