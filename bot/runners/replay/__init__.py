"""What the bot would have said in a tracker: `download` copies it, `play` relives it, `grading` marks the result."""
