"""What stands around the algorithms: flattening, history, verdicts and threads."""
