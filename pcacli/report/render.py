"""Pick the renderer, and import only that one."""

from collections.abc import Sequence
from typing import IO, NamedTuple

from pcacli.options import ExplainOptions
from pcacli.report.explanation import Explanation


class Terminal(NamedTuple):
    width: int = 100
    colour: bool = False


def render(explanation: Explanation, options: ExplainOptions, terminal: Terminal, with_file: bool) -> str:
    """`with_file` names the input, for an output that several share."""
    if options.format == "text":
        from pcacli.report.text import as_text

        return as_text(explanation, options, terminal.width, terminal.colour, with_file)
    from pcacli.report.for_programs import as_csv, as_json

    if options.format == "json":
        return as_json(explanation, options, with_file)
    return as_csv(explanation, options, with_file)


def render_plot(explanation: Explanation, options: ExplainOptions, path: str) -> bytes:
    from pcacli.report.figures.canvas import styled, suffix_of
    from pcacli.report.figures.layout import one_figure, three_panels

    with styled():
        drawing = (one_figure if options.figure else three_panels)(explanation, options)
        return drawing.save(suffix_of(path))


def render_page(
    explanation: Explanation, options: ExplainOptions, arguments: Sequence[str], paths: Sequence[str]
) -> bytes:
    from pcacli.report.page import as_page

    return as_page(explanation, options, arguments, paths).encode(errors="replace")


def write_workbook(
    explanation: Explanation, options: ExplainOptions, paths: Sequence[str], stream: IO[bytes]
) -> None:
    from pcacli.report.workbook import write

    write(explanation, options, paths, stream)
