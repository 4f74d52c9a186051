"""Parquet."""

from pcacli.formats.parquet.reader import read
from pcacli.formats.parquet.writer import Writer

__all__ = ["Writer", "read"]
