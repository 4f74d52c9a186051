"""pandas and scikit-learn, on one table or on each in a folder. Usage: IN K OUT"""

import sys
from pathlib import Path

from pandas import DataFrame, read_csv
from sklearn import decomposition, preprocessing

source, k, target = Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
jobs = {source: target}
if source.is_dir():
    target.mkdir()
    jobs = {path: target / path.name for path in source.iterdir()}
for path, result in jobs.items():
    table = read_csv(path, index_col="id")
    standardised = preprocessing.StandardScaler().fit_transform(table.to_numpy())
    DataFrame(decomposition.PCA(k).fit_transform(standardised), table.index).to_csv(result)
