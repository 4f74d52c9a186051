"""What the page and the workbook share. Both are made to be sent, so they name no folders."""

import os
from collections.abc import Sequence

from pcacli.options import ExplainOptions
from pcacli.report import tables
from pcacli.report.explanation import Explanation
from pcacli.report.tables import Table


def full_tables(explanation: Explanation, options: ExplainOptions) -> list[Table]:
    """Those asked for, and the weights if nothing else says what the components are."""
    asked = tables.asked_for(explanation, options)
    return (
        asked
        if options.loadings or explanation.rotated
        else [tables.weights(explanation, explanation.k), *asked]
    )


def what_was_decided(explanation: Explanation, paths: Sequence[str]) -> list[str]:
    return without_folders([*explanation.facts, *(note.text for note in explanation.notes)], paths)


def without_folders(texts: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Each of the `paths` is cut to its last name, wherever it stands."""
    cut = list(texts)
    for path in sorted(set(paths), key=len, reverse=True):
        name = os.path.basename(os.path.normpath(path))
        if os.path.dirname(path):
            cut = [text.replace(path, name) for text in cut]
    return cut
