"""Delimited text: bytes are cut into chunks, chunks into records, and records into cells."""
