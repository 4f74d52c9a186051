"""The Python API: `pcacli.fit`, `pcacli.load` and the `PCA` that they return."""
