"""The suffixes of formats that people know, beside those in FORMATS."""

_OTHERS = {
    "text": ".geojson .json .libsvm .svm .toml .xml .yaml .yml",
    "workbooks": ".fods .gnumeric .numbers .slk .xlsb .xlt .xltm .xltx",
    "columns": ".avro .fst .lance .orc .parq .pq .pqt",
    "statistics": ".jmp .por .qs .rda .rdata .rds .sas7bdat .xpt",
    "arrays": ".fcs .fit .fits .grib .h5 .hdf .hdf5 .loom .mat .nc .nc4 .nii .npz .zarr",
    "objects": ".bson .cbor .joblib .msgpack .onnx .pb .pickle .pkl .pmml .pt .pth .safetensors",
    "databases": ".accdb .db .dbf .duckdb .gpkg .mdb .shp .sql .sqlite .sqlite3",
    "documents": ".doc .docx .eps .htm .html .ipynb .odt .pdf .ppt .pptx .ps .rtf .svg .tex .xhtml",
    "archives": ".7z .bgz .br .bzip2 .gzip .lz .lz4 .lzma .rar .snappy .sz .tar .tgz .z .zip .zstd",
    "pictures": ".exr .heic .heif .jxl .pcai .psd",
}
OTHER_SUFFIXES = " ".join(_OTHERS.values()).split()
