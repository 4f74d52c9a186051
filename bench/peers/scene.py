"""Usage: IN K OUT. A GeoTIFF's bands through rasterio and scikit-learn."""

import sys

import numpy as np
import rasterio
from sklearn.decomposition import PCA

source, k, target = sys.argv[1:]
with rasterio.open(source) as file:
    profile = file.profile
    bands = file.read()
has_data = (bands != profile["nodata"]).all(axis=0).ravel()
pixels = bands.reshape(len(bands), -1).T[has_data]
scores = np.full((int(k), has_data.size), np.nan, np.float32)
scores[:, has_data] = PCA(int(k)).fit_transform(pixels.astype(float)).T
profile.update(count=int(k), dtype="float32", nodata=np.nan)
with rasterio.open(target, "w", **profile) as file:
    file.write(scores.reshape(-1, *bands.shape[1:]))
