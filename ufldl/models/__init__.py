"""The maths, one file for each method.

Examples are rows, labels count from 0, and a cost is a mean with no penalty inside.
"""
