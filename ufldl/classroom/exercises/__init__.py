"""The course's exercises, one module a lesson. Each names its LESSON and lists its EXERCISES."""
