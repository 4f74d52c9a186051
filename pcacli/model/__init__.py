"""The `Model`, and the file that it is saved in."""
