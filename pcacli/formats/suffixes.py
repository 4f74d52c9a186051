"""What an output's name promises. A suffix that names a format is honoured, or refused."""

from collections.abc import Collection

from pcacli.errors import UsageError
from pcacli.formats import FORMATS
from pcacli.system.compression import SUFFIXES, split_suffix

# Formats that people know, beside those in FORMATS. One that joins that list may stay here.
_OTHERS = {
    "text": ".arff .geojson .json .jsonl .libsvm .mtx .ndjson .svm .toml .xml .yaml .yml",
    "workbooks": ".fods .gnumeric .numbers .slk .xlsb .xlt .xltm .xltx",
    "columns": ".arrow .arrows .avro .feather .fst .ipc .lance .orc .parq .pq .pqt",
    "statistics": ".dta .jmp .por .qs .rda .rdata .rds .sas7bdat .sav .xpt .zsav",
    "arrays": ".fcs .fit .fits .grib .h5 .h5ad .hdf .hdf5 .loom .mat .nc .nc4 .nii .npz .zarr",
    "objects": ".bson .cbor .joblib .msgpack .onnx .pb .pickle .pkl .pmml .pt .pth .safetensors",
    "databases": ".accdb .db .dbf .duckdb .gpkg .mdb .shp .sql .sqlite .sqlite3",
    "documents": ".doc .docx .eps .htm .html .ipynb .odt .pdf .ppt .pptx .ps .rtf .svg .tex .xhtml",
    "archives": ".7z .bgz .br .bzip2 .gzip .lz .lz4 .lzma .rar .snappy .sz .tar .tgz .z .zip .zstd",
    "pictures": ".exr .heic .heif .jxl .pcai .psd",
}
_PROMISE_NOTHING = {".txt", ".dat", ".data"}
_LISTS = [*_OTHERS.values(), *(format.reads for format in FORMATS), *SUFFIXES]
_KNOWN = {suffix for suffixes in _LISTS for suffix in suffixes.split()} - _PROMISE_NOTHING


def require_suffix(path: str | None, honoured: Collection[str], what: str, hint: str) -> None:
    """A suffix that names no format, such as .out or .txt, promises nothing."""
    suffix, _ = split_suffix(path)
    if suffix in _KNOWN and suffix not in honoured:
        raise UsageError(f"cannot write {what} as {suffix}", hint, file=path)
