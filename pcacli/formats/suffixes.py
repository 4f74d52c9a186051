"""What an output's name promises. A suffix that names a format is honoured, or refused."""

import os
from collections.abc import Collection

from pcacli.errors import UsageError
from pcacli.system.compression import SUFFIXES

PICTURES = (
    ".apng .avif .bmp .dds .dib .gif .ico .j2k .jfif .jp2 .jpe .jpeg .jpg .pbm .pcx .pfm .pgm .png .pnm .ppm "
    ".qoi .sgi .tga .tif .tiff .webp"
)
_FORMATS = {
    "text": ".csv .psv .tab .tsv .arff .geojson .json .jsonl .libsvm .mtx .ndjson .svm .toml .xml .yaml .yml",
    "workbooks": ".fods .gnumeric .numbers .ods .slk .xls .xlsb .xlsm .xlsx .xlt .xltm .xltx",
    "columns": ".arrow .arrows .avro .feather .fst .ipc .lance .orc .parq .parquet .pq .pqt",
    "statistics": ".dta .jmp .por .qs .rda .rdata .rds .sas7bdat .sav .xpt .zsav",
    "arrays": ".fcs .fit .fits .grib .h5 .h5ad .hdf .hdf5 .loom .mat .nc .nc4 .nii .npy .npz .zarr",
    "objects": ".bson .cbor .joblib .msgpack .onnx .pb .pickle .pkl .pmml .pt .pth .safetensors",
    "databases": ".accdb .db .dbf .duckdb .gpkg .mdb .shp .sql .sqlite .sqlite3",
    "documents": ".doc .docx .eps .htm .html .ipynb .odt .pdf .ppt .pptx .ps .rtf .svg .tex .xhtml",
    "archives": ".7z .bgz .br .bzip2 .gzip .lz .lz4 .lzma .rar .snappy .sz .tar .tgz .z .zip .zstd",
    "pictures": f"{PICTURES} .exr .heic .heif .jxl .pcai .psd",
}
_KNOWN = frozenset([*SUFFIXES, *" ".join(_FORMATS.values()).split()])


def split_suffix(path: str | None) -> tuple[str, str | None]:
    """The format's suffix and the compression, in lower case: '.csv' and 'gz'."""
    stem, suffix = os.path.splitext((path or "").lower())
    if suffix in SUFFIXES:
        return os.path.splitext(stem)[1], suffix[1:]
    return suffix, None


def require_suffix(path: str | None, honoured: Collection[str], what: str, hint: str) -> None:
    """A suffix that names no format, such as .out or .txt, promises nothing."""
    suffix, _ = split_suffix(path)
    if suffix in _KNOWN and suffix not in honoured:
        raise UsageError(f"cannot write {what} as {suffix}", hint, file=path)
