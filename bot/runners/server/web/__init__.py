"""The webhook and the pages."""
