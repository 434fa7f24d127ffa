"""One module for each command. Heavy imports stay inside the functions, for a quick start."""
