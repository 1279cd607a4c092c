"""Known issues: which a failure repeats, their duplicates and their fixes. No I/O."""
