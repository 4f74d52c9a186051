"""An explanation for a terminal, on one screen."""

import io

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pcacli.options import ExplainOptions
from pcacli.pca.solution import component_names
from pcacli.report.escape import visible
from pcacli.report.explanation import Explanation

_MOST_ROWS, _MOST_DRIVERS, _DRIVEN, _BAR = 10, 5, 4, 30


def as_text(
    explanation: Explanation, options: ExplainOptions, width: int, colour: bool, with_file: bool
) -> str:
    text = io.StringIO()
    console = Console(
        file=text, width=width, force_terminal=colour, markup=False, emoji=False, highlight=False
    )
    if with_file:
        console.print(f"{visible(explanation.file)}:", style="bold")
    rows = explanation.shown if explanation.shown <= 2 * _MOST_ROWS else _MOST_ROWS
    console.print(_variance_table(explanation, rows, min(_BAR, max(width - 45, 5))))
    if hidden := explanation.shown - rows:
        rest = explanation.shares[rows : explanation.shown].sum()
        console.print(
            f"and {hidden:,} more, with {rest:.1%} between them (--format csv lists all)", style="dim"
        )

    console.print("\nColumns with the largest weights", style="bold")
    console.print(_drivers_table(explanation))
    console.print("\nComponents to keep", style="bold")
    console.print(
        "By " + "; by ".join(f"{rule}: {k}" for rule, k in explanation.rules()) + "."
        if explanation.rules()
        else ""
    )
    console.print(explanation.advice().replace(". ", ".\n"))
    for pitfall in explanation.pitfalls:
        console.print(Text.assemble("\n", ("Take care: ", "bold yellow"), visible(pitfall)))
    lines = [line.rstrip() for line in text.getvalue().splitlines()]
    if options.loadings:
        lines += ["", *_loadings(explanation, options.correlations)]
    return "\n".join(lines) + "\n" + "\n" * with_file


def _variance_table(explanation: Explanation, rows: int, bar_width: int) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Component")
    for heading in ("Eigenvalue", "Share", "Cumulative"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(style="cyan", no_wrap=True)
    shares = explanation.shares
    for name, value, share, total in zip(
        component_names(rows), explanation.spectrum, shares, explanation.cumulative, strict=False
    ):
        whole, eighths = divmod(round(8 * bar_width * share / shares[0]), 8)
        table.add_row(name, f"{value:.6g}", f"{share:.1%}", f"{total:.1%}", "█" * whole + " ▏▎▍▌▋▊▉"[eighths])
    return table


def _drivers_table(explanation: Explanation) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for at, name in enumerate(component_names(min(explanation.shown, explanation.model.k, _DRIVEN))):
        drivers = explanation.drivers(at, _MOST_DRIVERS)
        table.add_row(
            name,
            Text(
                ", ".join(
                    f"{visible(column, 40)} {weight:+.2g}"
                    if abs(weight) < 0.1
                    else f"{visible(column, 40)} {weight:+.2f}"
                    for column, weight in drivers
                )
            ),
        )
    return table


def _loadings(explanation: Explanation, correlations: bool) -> list[str]:
    """Plain lines: a rich table would take minutes over 50,000 columns, and would cut what does not fit."""
    weights = explanation.weights(correlations)
    names = ["Correlations" if correlations else "Weights", *map(visible, explanation.columns)]
    width = max(map(cell_len, names))
    row_format = " {:8.4f}" * len(weights)
    cells = [
        "".join(f" {name:>8}" for name in component_names(len(weights))),
        *(row_format.format(*row) for row in weights.T.tolist()),
    ]
    return [name + " " * (width - cell_len(name)) + row for name, row in zip(names, cells, strict=True)]
