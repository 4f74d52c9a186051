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

_MOST_ROWS = 10  # of a table of variances that would have over twice as many
_MOST_DRIVERS = 5
_COMPONENTS_WITH_DRIVERS = 4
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
    console.print("\nColumns with the largest weights", style="bold")
    console.print(_drivers_table(explanation))
    console.print("\nComponents to keep", style="bold")
    console.print(_rules(explanation))
    console.print(explanation.advice().replace(". ", ".\n"))
    for pitfall in explanation.pitfalls:
        console.print(Text.assemble("\n", ("Take care: ", "bold yellow"), visible(pitfall)))

    lines = [line.rstrip() for line in text.getvalue().splitlines()]
    if options.loadings:
        lines += ["", *_loadings(explanation, options.correlations)]
    if with_file:
        lines.append("")
    return "\n".join(lines) + "\n"


def _print_variances(console: Console, explanation: Explanation, bar_width: int) -> None:
    rows = explanation.shown if explanation.shown <= 2 * _MOST_ROWS else _MOST_ROWS
    table = Table(box=None, pad_edge=False)
    table.add_column("Component")
    for heading in ("Eigenvalue", "Share", "Cumulative"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(style="cyan", no_wrap=True)
    variances = explanation.variances(rows)
    for name, eigenvalue, share, cumulative in variances:
        whole, eighths = divmod(round(8 * bar_width * share / variances[0].share), 8)
        bar = "█" * whole + _EIGHTHS[eighths]
        table.add_row(name, f"{eigenvalue:.6g}", f"{share:.1%}", f"{cumulative:.1%}", bar)
    console.print(table)

    hidden = explanation.shown - rows
    if hidden:
        rest = explanation.shares[rows : explanation.shown].sum()
        remark = f"and {hidden:,} more, with {rest:.1%} between them (--format csv lists all)"
        console.print(remark, style="dim")


def _drivers_table(explanation: Explanation) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    count = min(explanation.shown, explanation.solution.k, _COMPONENTS_WITH_DRIVERS)
    for at, name in enumerate(component_names(count)):
        drivers = [_driver(column, loading) for column, loading in explanation.drivers(at, _MOST_DRIVERS)]
        table.add_row(name, Text(", ".join(drivers)))
    return table


def _driver(column: str, loading: float) -> str:
    figure = f"{loading:+.2g}" if abs(loading) < 0.1 else f"{loading:+.2f}"
    return f"{visible(column, 40)} {figure}"


def _rules(explanation: Explanation) -> str:
    answers = [f"{rule}: {k}" for rule, k in explanation.rules()]
    return f"By {'; by '.join(answers)}." if answers else ""


def _loadings(explanation: Explanation, as_correlations: bool) -> list[str]:
    """Plain lines: a rich table would take minutes over 50,000 columns, and would cut what does not fit."""
    loadings = explanation.loadings(as_correlations)
    names = ["Correlations" if as_correlations else "Weights", *map(visible, explanation.columns)]
    width = max(map(cell_len, names))
    row_format = " {:8.4f}" * len(loadings)
    rows = ["".join(f" {name:>8}" for name in component_names(len(loadings)))]
    rows += [row_format.format(*row) for row in loadings.T.tolist()]
    return [name + " " * (width - cell_len(name)) + row for name, row in zip(names, rows, strict=True)]
