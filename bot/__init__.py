"""dejacrash: recognises crashes in issues, comments and failing checks."""
