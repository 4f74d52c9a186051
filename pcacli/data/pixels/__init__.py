"""A picture in memory, whatever file it came from."""
