"""From what was loaded to actions. No I/O."""
