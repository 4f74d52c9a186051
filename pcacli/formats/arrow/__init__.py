"""Arrow's own formats: the IPC file, also called Feather, and the stream."""

from pcacli.formats.arrow.reader import read
from pcacli.formats.arrow.writer import Writer

__all__ = ["Writer", "read"]
