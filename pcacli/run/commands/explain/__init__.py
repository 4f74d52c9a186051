"""The explain command, and the parts of what it gathers."""
