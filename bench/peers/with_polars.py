"""polars and scikit-learn, copying as little as they allow. Usage: IN K OUT"""

import sys

import polars
from sklearn import decomposition, preprocessing

_, source, k, target = sys.argv
table = polars.read_csv(source)
ids = table.drop_in_place("id")
standardised = preprocessing.StandardScaler(copy=False).fit_transform(table.to_numpy(writable=True))
scores = decomposition.PCA(int(k), copy=False).fit_transform(standardised)
polars.DataFrame(ids).hstack(polars.from_numpy(scores)).write_csv(target)
