"""Check results and their logs, on pull requests and on their base branches."""
