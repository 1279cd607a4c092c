"""Gets the texts out of the places where people and CI put them: files, archives and structured results."""
