"""What all figures share: their style, and how they are saved."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999")
_STYLE: Any = {
    "text.parse_math": False,  # $x$ in a name is only text
    "text.usetex": False,
    "text.hinting": "none",  # so that text measures the same at any resolution
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.formatter.use_mathtext": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "pcacli",  # with no dates in the files, the same bytes on every run
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, Any] = {
    "png": {},
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}


@contextmanager
def styled() -> Iterator[None]:
    """A figure must be made and saved within the block."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        yield


def new_figure(width: float, height: float) -> Figure:
    """In inches."""
    figure = Figure((width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def saved(figure: Figure, format: str, dpi: int = 200) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=format, dpi=dpi, metadata=_UNDATED[format])
    return content.getvalue()


def suffix_of(path: str) -> str:
    _, _, suffix = path.lower().rpartition(".")
    return suffix
