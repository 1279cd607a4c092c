"""The work behind each job: gather, decide, write."""
