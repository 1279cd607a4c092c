"""What a failure is, and what its frames mean. No I/O."""
