"""Notebooks generated from a lesson: the exercise edition and the assignment."""
