"""--top"""

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.errors import Note, counted
from pcacli.options import FitOptions
from pcacli.pca.column_stats import measure_columns
from pcacli.steps.keep_columns import KeepColumns
from pcacli.steps.step import Step


class Top(KeepColumns):
    """Keep the columns of largest variance, in their own order."""

    name = "top"

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        chosen = np.argsort(-measure_columns(rows.as_sparse()).variances, kind="stable")[: options.top]
        rows.notes.append(
            Note(f"--top chose {len(chosen):,} of {counted(len(rows.columns), 'column')}, by variance")
        )
        return cls(tuple(rows.columns[at] for at in np.sort(chosen)))
