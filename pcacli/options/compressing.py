"""compress-image's own options."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from pcacli.options.base import Options, option

DEFAULT_PSNR = 35.0
_SIZE_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


@dataclass(frozen=True)
class CompressOptions(Options):
    heading = "Compressing"

    components: int | None = option("Keep this many components.", "-k", metavar="N")
    variance: float | None = option("Keep the fewest that reach this share.", metavar="F", as_text=True)
    psnr: float | None = option("Reach at least this PSNR (default 35).", metavar="DB")
    size: int | None = option(
        "Fit a .pcai archive into this size, such as 40kB.", metavar="SIZE", as_text=True
    )
    compare: tuple[int, ...] | None = option(
        "Draw a sheet of these k, such as 5,10,25.", metavar="KS", as_text=True
    )
    patch: int | None = option("Take N by N tiles as the samples, not pixel rows.", metavar="N")
    grey: bool = option("Turn a colour image grey first.", default=False)
    format: Literal["text", "json"] = option("How to print the report.", default="text")

    def __post_init__(self) -> None:
        self._require_at_most_one("components", "variance", "psnr", "size", "compare")
        self._require_whole("components", 1)
        self._require_whole("patch", 1)
        self._parse_share_above_zero("variance")
        if self.psnr is not None and not 0 < self.psnr < math.inf:
            self._refuse("psnr", "a number above 0")
        if isinstance(self.size, str):
            self._parse_size(self.size)
        if isinstance(self.compare, str):
            self._parse_counts(self.compare)

    def _parse_size(self, text: str) -> None:
        parts = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *((?:[kmg]i?)?)b?", text.strip().lower())
        if parts is None:
            self._refuse("size", "a size such as 40000, 40kB or 1.5MB")
        number, unit = parts.groups()
        self._set("size", int(round(float(number) * _SIZE_UNITS[unit], 3)))

    def _parse_counts(self, text: str) -> None:
        if not re.fullmatch(r" *[1-9]\d* *(, *[1-9]\d* *){0,23}", text):
            self._refuse("compare", "up to 24 counts such as 5,10,25")
        self._set("compare", tuple(map(int, text.split(","))))
