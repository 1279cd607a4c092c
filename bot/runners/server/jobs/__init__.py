"""Durable background jobs. The only code that imports DBOS."""
