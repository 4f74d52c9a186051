"""--top"""

import numpy as np

from pcacli.data.dataset import Dataset
from pcacli.options import FitOptions
from pcacli.pca.column_stats import measure_columns
from pcacli.steps.keep_columns import KeepColumns
from pcacli.steps.step import Step


class Top(KeepColumns):
    """Keep the columns of largest variance, in their own order."""

    name = "top"

    @classmethod
    def learn(cls, rows: Dataset, options: FitOptions) -> Step:
        largest_first = np.argsort(-measure_columns(rows).variances, kind="stable")
        return cls(tuple(rows.columns[at] for at in np.sort(largest_first[: options.top])))
