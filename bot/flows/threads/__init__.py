"""The steps of a look at a thread: reading it, gathering its snapshot, and writing the difference."""
