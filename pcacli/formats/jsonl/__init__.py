"""JSON Lines: one object on each line."""

from pcacli.formats.jsonl.reader import read
from pcacli.formats.jsonl.writer import Writer

__all__ = ["Writer", "read"]
