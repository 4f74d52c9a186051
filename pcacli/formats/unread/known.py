"""The formats that are recognised but not read, and how to get a table out of each."""

from typing import NamedTuple

from pcacli.errors import PcaError


class Unread(NamedTuple):
    name: str
    pattern: bytes  # a regular expression, in which a point also matches a line's end
    hint: str

    def error(self) -> PcaError:
        return PcaError(f"this is {self.name}, which pcacli does not read", self.hint)


_COPY = "copy its table into a spreadsheet, and save that as CSV or xlsx"
_UNPACK = "unpack it, and name the table or its folder"
_FROM_SAS = "export it as CSV, as with PROC EXPORT, or pandas.read_sas and to_csv"
_FROM_R = "in R, open it with readRDS or load, and save the table with write.csv"
_FROM_PANDAS = "save the table as CSV or Parquet, as with pandas.%s and to_csv"
_NUMBER = rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?"

JSON_DOCUMENT = Unread(
    "a JSON document other than JSON Lines",
    rb"""(?x)
      \{ \s*"[^\n]*"\s*: [^\n]*[\[{,] \s*\n\s* ["\[{\d-]  # an object that runs over several lines
    | \{ \s*\n\s* "[^\n]*"\s*:
    | \[ \s* ( \{\s*"[^\n]*"\s*: | \[\s*([-\d"\[]|null) | \n\s*[-\d"] )  # a list of objects, or of lists
    | \[ \s* ("[^"\n]*"|[-+\d.eE]+) \s*, [^][)\n]* (\],?\s*(\[|\Z)|\Z)   # a list on each line
    """,
    "save it as CSV, or with one object on each line, as jq -c '.[]' does for a list of objects",
)
LIBSVM = Unread(
    "a LIBSVM (svmlight) file",
    rb"(%b(,\d+)*[ \t]+)?(qid:\d+[ \t]+)?((0|[1-9]\d*):%b([ \t]+|\Z))*(#.*)?" % (_NUMBER, _NUMBER),  # a line
    "save it as Matrix Market, as with sklearn.datasets.load_svmlight_file and scipy.io.mmwrite",
)

# By their start, after any blanks and byte-order mark. Each is tried only on text with that first byte.
TEXTS = {
    b"{": [JSON_DOCUMENT, Unread("an RTF document", rb"\{\\rtf1", _COPY)],
    b"[": [JSON_DOCUMENT],
    b"%": [Unread("a PDF document", rb"%PDF-\d\.\d", _COPY)],
    b"<": [
        Unread(
            "an HTML page",
            rb"(?i)(<[?!][^>]*>\s*)*<(!doctype html|(html|head|body|table)[\s>])",
            _FROM_PANDAS % "read_html",
        ),
        Unread(
            "an XML document",
            rb"<\?xml\s|<!DOCTYPE\s|<\w[\w:.-]*(\s+[\w:.-]+=[^>]*)?>\s*<\w.*(</\w|/>)",
            _FROM_PANDAS % "read_xml",
        ),
    ],
    b"H": [Unread("a SAS transport file (xpt)", rb"HEADER RECORD\*{7}LIB", _FROM_SAS)],
    b"R": [Unread("an R data file (RData)", rb"RDA[23]\r?\nA\r?\n", _FROM_R)],
    b"A": [Unread("an R data file (RDS)", rb"A\n[23]\n\d{6}\n(131840|197888)\n", _FROM_R)],
}
SPSS_PORTABLE = Unread(
    "an SPSS portable file",
    rb"(?=.{0,200} SPSS PORT FILE).{400,500}SPSSPORT",
    "in SPSS or PSPP, save it as .sav",
)

# By their first bytes. These are tried only on what has control bytes, which text has not.
BINARIES = [
    Unread("a SAS data file (sas7bdat)", rb"\0{12}\xc2\xea\x81[\x60\x63]", _FROM_SAS),
    Unread("an R data file (RDS)", rb"X\n\0\0\0[\x02\x03]", _FROM_R),
    Unread("an R data file (RData)", rb"RDX[23]\nX\n", _FROM_R),
    Unread(
        "an SQLite database",
        rb"SQLite format 3\0",
        "export a table, as in: sqlite3 -csv -header FILE 'SELECT * FROM name'",
    ),
    Unread("a DuckDB database", rb".{8}DUCK.\0\0\0", "export a table, as in: COPY name TO 'table.parquet'"),
    Unread(
        "a NetCDF file",
        rb"CDF[\x01\x02\x05][\0\xff]",
        "save a table as CSV, as with xarray's to_dataframe and to_csv",
    ),
    Unread(
        "a MATLAB file",
        rb"MATLAB \d\.\d MAT-file",
        "in MATLAB, save the matrix with writematrix, or a table with writetable",
    ),
    Unread(
        "an HDF5 file other than .h5ad (as NetCDF-4 and 10x .h5 files are)",
        rb"(.{512})?\x89HDF\r\n",
        "save its matrix as .npy or .h5ad, as with h5py and numpy.save, or scanpy",
    ),
    Unread(
        "a Python pickle",
        rb"\x80([\x04\x05]\x95|[\x02\x03][c}\](X])",
        "if you trust it, load it in Python and save the table as CSV, Parquet or .npy",
    ),
    Unread("an ORC file", rb"ORC.{0,16}[\0\x02-\x08]", _FROM_PANDAS % "read_orc"),
    Unread(
        "an Avro file", rb"Obj\x01.*avro\.", "save it as Parquet, as with polars.read_avro and write_parquet"
    ),
    Unread(
        "a Feather file of version 1",
        rb"FEA1\0",
        "save it again with a current Arrow, which writes version 2",
    ),
    Unread("a Word document", rb"\xd0\xcf\x11\xe0.{508}\xec\xa5", _COPY),
    Unread(
        "a PowerPoint presentation",
        rb"\xd0\xcf\x11\xe0.{508}(\0\x6e\x1e\xf0|\x0f\0\xe8\x03|\xa0\x46\x1d\xf0)",
        _COPY,
    ),
    Unread("a tar archive", rb".{257}ustar(\0| {2}\0)", _UNPACK),
    Unread("a 7z archive", rb"7z\xbc\xaf\x27\x1c", _UNPACK),
    Unread("a RAR archive", rb"Rar!\x1a\x07", _UNPACK),
]

# Zips, by the name of a part.
DOCUMENTS = [
    Unread("a Word document", rb"word/document\d*\.xml", _COPY),
    Unread("a PowerPoint presentation", rb"ppt/presentation\.xml", _COPY),
]
