"""The bot as a step of a GitHub Actions workflow: one process for one event, with a cache for a database."""
