"""The steps that prepare rows."""
