"""Stanford's UFLDL tutorial as a Python course."""
