"""Plans, which say what to run, and the cases that a plan consists of."""
