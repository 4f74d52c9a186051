"""Pick the renderer, and import only that one."""

from typing import NamedTuple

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


def render_plot(explanation: Explanation, path: str) -> bytes:
    from pcacli.report.canvas import suffix_of
    from pcacli.report.plots import drawing_of

    with drawing_of(explanation) as drawing:
        return drawing.save(suffix_of(path))


def render_page(explanation: Explanation, command_line: str) -> bytes:
    from pcacli.report.page import as_page

    return as_page(explanation, command_line).encode(errors="replace")
