"""Running an attempt, comparing it with what is expected, and saying what went wrong."""
