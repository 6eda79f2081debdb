"""What the IR means: expansion, classical values, dense evaluation and the run driver."""
