"""Exercises, their diagnosis, the editions of the lessons, and grading."""
