"""Bytes to blocks of labels and float64 rows, and back."""
