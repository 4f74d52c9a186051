"""How the files of a 10x folder find each other."""

import os
import re

_MATRIX = re.compile(r"(?i)(.*?)(matrix)?\.mtx(\.gz|\.bz2|\.xz|\.zst)?")
_ENDINGS = (".tsv.gz", ".tsv", ".tsv.bz2", ".tsv.xz", ".tsv.zst")


def files_beside(path: str) -> list[str]:
    """The barcodes and the features, as far as they are there. All three names may share a start."""
    folder, name = os.path.split(path)
    matrix = _MATRIX.fullmatch(name)
    if matrix is None or not matrix[2]:
        return []
    found: list[str] = []
    for stems in (["barcodes"], ["features", "genes"]):
        paths = (os.path.join(folder, matrix[1] + stem + ending) for stem in stems for ending in _ENDINGS)
        found += [path for path in paths if os.path.isfile(path)][:1]
    return found
