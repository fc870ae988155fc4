"""The exercises of bias and variance."""

from ufldl.classroom.exercise import Exercise

LESSON = "07_bias_variance"

EXERCISES: list[Exercise] = []
