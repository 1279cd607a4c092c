"""Makes one failure of the reports, the repeats and the title that speak of it."""
