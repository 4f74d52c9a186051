"""An explanation for a terminal: one screen, then any tables that were asked for."""

import io
import textwrap

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from pcacli.options import ExplainOptions
from pcacli.report import tables
from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation
from pcacli.report.tables import Table

_MOST_ROWS = 10  # of a table of variances that would have over twice as many
_MOST_DRIVERS = 5
_COMPONENTS_WITH_DRIVERS = 8
_LONGEST_BAR = 30
_EIGHTHS = " ▏▎▍▌▋▊▉"


def as_text(
    explanation: Explanation, options: ExplainOptions, width: int, colour: bool, with_file: bool
) -> str:
    text = io.StringIO()
    console = Console(
        file=text, width=width, force_terminal=colour, markup=False, emoji=False, highlight=False
    )
    if with_file:
        console.print(f"{visible(explanation.file)}:", style="bold")
    _print_variances(console, explanation, bar_width=min(_LONGEST_BAR, max(width - 45, 5)))
    console.print(
        f"\nColumns with the largest {'loadings' if explanation.rotated else 'weights'}", style="bold"
    )
    console.print(_drivers_table(explanation))
    console.print("\nComponents to keep", style="bold")
    console.print(_rules(explanation))
    console.print("\n".join(explanation.advice_in_words()))
    for pitfall in explanation.pitfalls:
        console.print(Text.assemble("\n", ("Take care: ", "bold yellow"), visible(pitfall)))

    lines = text.getvalue().splitlines()
    for table in tables.asked_for(explanation, options):
        lines += ["", *_lines(table.for_reading()), *textwrap.wrap(table.remark, width)]
    if with_file:
        lines.append("")
    return "".join(line.rstrip() + "\n" for line in lines)


def _print_variances(console: Console, explanation: Explanation, bar_width: int) -> None:
    rows = explanation.shown if explanation.shown <= 2 * _MOST_ROWS else _MOST_ROWS
    table = tables.variance(explanation, rows)
    grid = Grid(box=None, pad_edge=False)
    for at, heading in enumerate(table.header):
        grid.add_column(heading, justify="right" if at else "left", no_wrap=True)
    grid.add_column(style="cyan", no_wrap=True)
    for name, cells, eigenvalue in zip(table.names, table.cells(), explanation.spectrum, strict=False):
        whole, eighths = divmod(round(8 * bar_width * eigenvalue / explanation.spectrum[0]), 8)
        grid.add_row(name, *cells, "█" * whole + _EIGHTHS[eighths])
    console.print(grid)

    hidden = explanation.shown - rows
    if explanation.solution.spectrum is None:
        rest = 1 - explanation.shares[:rows].sum()
        console.print(f"and more, with {rest:.1%} between them", style="dim")
    elif hidden:
        rest = explanation.shares[rows : explanation.shown].sum()
        remark = f"and {hidden:,} more, with {rest:.1%} between them (--format csv lists all)"
        console.print(remark, style="dim")


def _drivers_table(explanation: Explanation) -> Grid:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for at, name in enumerate(explanation.view.score_names[: min(explanation.k, _COMPONENTS_WITH_DRIVERS)]):
        drivers = [_driver(column, value) for column, value in explanation.drivers(at, _MOST_DRIVERS)]
        grid.add_row(name, Text(", ".join(drivers)))
    return grid


def _driver(column: str, value: float) -> str:
    figure = f"{value:+.2g}" if abs(value) < 0.1 else f"{value:+.2f}"
    return f"{visible(column, 40)} {figure}"


def _rules(explanation: Explanation) -> str:
    answers = [f"{rule}: {k}" for rule, k in explanation.advice.rules()]
    lacking = " The other rules need every eigenvalue." if explanation.solution.spectrum is None else ""
    return f"By {'; by '.join(answers)}.{lacking}" if answers else ""


def _lines(table: Table) -> list[str]:
    """Plain ones: a rich table would take minutes over 50,000 rows, and would cut what does not fit."""
    rows = [list(table.header[1:]), *table.cells()]
    if table.marked is not None:
        marks = [[False] * len(rows[0]), *table.marked.tolist()]
        rows = [
            [cell + ("*" if is_marked else " ") for cell, is_marked in zip(row, own, strict=True)]
            for row, own in zip(rows, marks, strict=True)
        ]
    form = "".join(f"  {{:>{max(7, *map(len, column))}}}" for column in zip(*rows, strict=True))
    names = [table.title, *map(visible, table.names)]
    width = max(map(cell_len, names))
    return [
        name + " " * (width - cell_len(name)) + form.format(*row)
        for name, row in zip(names, rows, strict=True)
    ]
