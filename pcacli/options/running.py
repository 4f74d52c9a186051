"""Where the work is done, and where its output goes."""

from dataclasses import dataclass
from typing import Literal

from pcacli.options.base import Options, option


@dataclass(frozen=True)
class WriteOptions(Options):
    heading = "Writing"

    output: str | None = option("Write here; the suffix picks the format.", "-o", metavar="FILE")
    out_dir: str | None = option("Write one output for each input into this folder.", metavar="DIR")
    to: str | None = option("The format under --out-dir, named by its suffix.", metavar="SUFFIX")
    decimals: int | None = option("Round numbers to this many decimals.", metavar="N")
    dtype: Literal["float16", "float32", "float64"] | None = option("Write numbers as this type of float.")
    unit_length: bool = option("Scale each row of scores to length 1.", default=False)
    update: bool = option("Pass over an input whose output is up to date.", default=False)
    quiet: bool = option("Print only warnings and errors on standard error.", "-q", default=False)

    def __post_init__(self) -> None:
        self._require_whole("decimals", 0)
        self._require_choice("dtype", ("float16", "float32", "float64"))
        self._require_at_most_one("output", "out_dir")
        self._require_at_most_one("output", "to")


@dataclass(frozen=True)
class RunOptions(Options):
    heading = "Running"

    combine: bool = option("Treat all inputs as one data set.", default=False)
    cluster: str | None = option("Run on the Dask scheduler at this address.", metavar="ADDRESS")
