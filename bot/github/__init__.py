"""GitHub, in our own types. The only code that imports PyGithub."""
