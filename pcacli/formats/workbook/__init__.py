"""Workbooks: xlsx, xls and ods."""

from pcacli.formats.workbook.reader import read
from pcacli.formats.workbook.writer import Writer

__all__ = ["Writer", "read"]
