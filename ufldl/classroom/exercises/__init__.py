"""The course's exercises. Each module here lists its own as EXERCISES, and is found by itself."""
