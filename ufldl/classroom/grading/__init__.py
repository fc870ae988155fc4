"""Assignments and their marking, on an nbgrader course folder."""
