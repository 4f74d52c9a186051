"""Pixels to rows and back, and the archive."""
