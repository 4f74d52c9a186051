"""The groups of options, each declared once. The command line and the Python API are built from them."""

from pcacli.options.base import Options, flag
from pcacli.options.checking import DEFAULT_TOLERANCE, CheckOptions
from pcacli.options.compressing import DEFAULT_PSNR, CompressOptions
from pcacli.options.explaining import ExplainOptions, TextFormat
from pcacli.options.fitting import DEFAULT_VARIANCE, FIT_OPTIONS_OF_MODELS, FitOptions, Missing, ModelOptions
from pcacli.options.reading import Below, ReadOptions, Suspects
from pcacli.options.running import RunOptions, WriteOptions

__all__ = [
    "DEFAULT_PSNR",
    "DEFAULT_TOLERANCE",
    "DEFAULT_VARIANCE",
    "FIT_OPTIONS_OF_MODELS",
    "Below",
    "CheckOptions",
    "CompressOptions",
    "ExplainOptions",
    "FitOptions",
    "Missing",
    "ModelOptions",
    "Options",
    "ReadOptions",
    "RunOptions",
    "Suspects",
    "TextFormat",
    "WriteOptions",
    "flag",
]
