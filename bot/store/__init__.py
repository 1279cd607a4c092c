"""The database. The only code that holds SQL."""
