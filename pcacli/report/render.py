"""Pick the renderer, and import only that one."""

from typing import NamedTuple

from pcacli.options import ExplainOptions
from pcacli.report.explanation import Explanation


class Terminal(NamedTuple):
    width: int = 100
    colour: bool = False


def render(
    explanation: Explanation, options: ExplainOptions, terminal: Terminal, one_of_several: bool
) -> str:
    if options.format == "text":
        from pcacli.report.text import as_text

        return as_text(explanation, options, terminal.width, terminal.colour, one_of_several)
    from pcacli.report.for_programs import as_csv, as_json

    return (as_json if options.format == "json" else as_csv)(explanation, options, one_of_several)


def render_plot(explanation: Explanation, path: str) -> bytes:
    from pcacli.report.plots import as_picture

    return as_picture(explanation, path.rsplit(".", 1)[-1].lower())


def render_page(explanation: Explanation, command_line: str) -> bytes:
    from pcacli.report.page import as_page

    return as_page(explanation, command_line).encode(errors="replace")
