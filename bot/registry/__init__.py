"""What is known: issues, their examples, their duplicates and their fixes."""
