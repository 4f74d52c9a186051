"""The list of formats. A file's content is tried against them in this order."""

from pcacli.formats.format import Format
from pcacli.formats.picture.format import PICTURE

FORMATS = (
    Format("parquet", reads=".parquet", writes=".parquet", magic=rb"PAR1\x15"),
    Format("npy", reads=".npy", writes=".npy", magic=rb"\x93NUMPY"),
    Format("workbook", reads=".xlsx .xlsm .xls .ods", writes=".xlsx", magic=rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    PICTURE,
    Format("csv", reads=".csv .tsv .tab .psv .txt .dat .data", writes=".csv .tsv .tab .psv", is_text=True),
)
