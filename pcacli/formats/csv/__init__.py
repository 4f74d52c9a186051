"""Delimited text: bytes are cut into chunks, chunks into records, and records into cells."""

from pcacli.formats.csv.reader import read
from pcacli.formats.csv.writer import Writer

__all__ = ["Writer", "read"]
