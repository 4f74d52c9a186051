"""The textbook picture by Pillow and scikit-learn. Usage: IN K OUT"""

import sys

import numpy
from PIL import Image
from sklearn import decomposition

_, source, k, target = sys.argv
samples = numpy.array(Image.open(source))
model = decomposition.PCA(int(k))
rows = model.inverse_transform(model.fit_transform(samples.reshape(len(samples), -1).astype(float)))
Image.fromarray(numpy.rint(rows).clip(0, 255).astype("uint8").reshape(samples.shape)).save(target)
