"""An explanation as a workbook: a sheet for each table, with all the digits."""

from collections.abc import Sequence
from typing import IO

from pcacli.formats.workbook.writer import write_sheets
from pcacli.options import ExplainOptions
from pcacli.report import tables
from pcacli.report.explanation import Explanation
from pcacli.report.for_programs import lines_of
from pcacli.report.sending import full_tables, what_was_decided


def write(explanation: Explanation, options: ExplainOptions, paths: Sequence[str], stream: IO[bytes]) -> None:
    shown = [
        tables.variance(explanation, explanation.shown),
        tables.rules(explanation),
        *full_tables(explanation, options),
    ]
    sentences = [*explanation.advice_in_words(), *explanation.pitfalls, *what_was_decided(explanation, paths)]
    sentences += [f"{table.title}: {table.remark}" for table in shown if table.remark]
    sheets = {table.title: lines_of(table) for table in shown}
    write_sheets(stream, {**sheets, "Notes": [[sentence] for sentence in sentences]}, is_for_reading=True)
