"""Suspects in words: each with its place."""

from collections.abc import Sequence
from typing import NamedTuple

from pcacli.data.omissions import Lines
from pcacli.data.suspects.evidence import Suspects
from pcacli.data.suspects.fill_codes import FillCode
from pcacli.data.suspects.totals import Total
from pcacli.errors import Note, PcaError, counted, listing, place, row_name

_MOST_NAMED = 20


class Places(NamedTuple):
    """How a place is named."""

    has_lines: bool  # a transposed table's rows are on none
    names_files: bool

    def of(self, file: str, line: int) -> str:
        return place(file, line, self.names_files)


def suspects_error(suspects: Suspects, headers: Lines, has_lines: bool) -> PcaError:
    codes, totals = suspects
    files = {*(code.file for code in codes), *(total.file for total in totals), *headers.files}
    places = Places(has_lines, names_files=len(files) > 1)
    file = None if places.names_files else files.pop()
    hint = _hint(suspects, headers)
    if has_lines and len(totals) == 1 and not codes and not headers:
        return PcaError(
            f"this row is the total of the others, not a sample{_name(totals[0], ': ')}",
            hint,
            file=file,
            line=totals[0].line,
        )

    findings = [f"{value} looks like a fill code in {where}" for value, where in _by_code(codes, places)]
    if totals:
        findings.append(f"totals of the others, not samples: {_about_totals(totals, places)}")
    if headers:
        findings.append(f"the header is repeated on {headers.places(places.names_files)}")
    return PcaError("; ".join(findings), hint, file=file)


def dropped_notes(suspects: Suspects, places: Places) -> list[Note]:
    codes, totals = suspects
    notes = [
        Note(f"took the fill code {value} as missing in {where}") for value, where in _by_code(codes, places)
    ]
    if totals:
        others = (
            ", and any other so called" if any(total.telling_label is not None for total in totals) else ""
        )
        notes.append(Note(f"left out as a total: {_about_totals(totals, places)}{others}"))
    return notes


def lone_code_notes(codes: Sequence[FillCode], places: Places) -> list[Note]:
    return [
        Note(f"{value} in {where} may be a fill code. If so, give --na {value}", warning=True)
        for value, where in _by_code(codes, places)
    ]


def _hint(suspects: Suspects, headers: Lines) -> str:
    effects = []
    if suspects.fill_codes:
        effects.append("take fill codes as missing")
    if suspects.totals or headers:
        effects.append("leave those out")
    hint = f"give --suspects drop to {' and '.join(effects)}"
    return hint if headers else f"{hint}, or --suspects keep if they are real"


def _by_code(codes: Sequence[FillCode], places: Places) -> list[tuple[str, str]]:
    """Each code, and the columns that have it."""
    by_value: dict[str, list[str]] = {}
    for code in codes:
        start = f", the first at {places.of(code.file, code.line)}" if places.has_lines else ""
        text = (
            f"{code.value:.0f}" if code.value.is_integer() and abs(code.value) < 1e15 else f"{code.value:.7g}"
        )
        by_value.setdefault(text, []).append(f"'{code.column}' ({counted(code.cells, 'cell')}{start})")
    return [(value, listing(columns, _MOST_NAMED)) for value, columns in by_value.items()]


def _about_totals(totals: Sequence[Total], places: Places) -> str:
    if places.has_lines:
        texts = [f"the row{_name(total)} on {places.of(total.file, total.line)}" for total in totals]
    else:
        texts = [f"the column{_name(total)}" for total in totals]
    return listing(texts, _MOST_NAMED)


def _name(total: Total, lead: str = " ") -> str:
    labels = total.labels if total.telling_label is None else [total.labels[total.telling_label]]
    return row_name(labels, lead)
