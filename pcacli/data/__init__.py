"""Rows on their way from a format to the solver, whatever the format was."""
