"""Matrix Market's entry in the list."""

from typing import Any

from pcacli.formats.format import Format
from pcacli.formats.mtx.companions import files_beside


class _MatrixMarket(Format):
    def companions(self, path: str) -> list[str]:
        return files_beside(path)

    def _module(self) -> Any:
        from pcacli.formats.mtx import reader

        return reader


MATRIX_MARKET = _MatrixMarket("mtx", ".mtx", magic=rb"(?i)(\xef\xbb\xbf)?\s*%%?MatrixMarket\s")
