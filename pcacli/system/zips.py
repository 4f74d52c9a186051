"""A zip of one file, which is then read as if it were only compressed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from pcacli.errors import PcaError, decoding, listing
from pcacli.system.memory import require_proportion

_DOCUMENT_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "content.xml"}
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.[^./]|~\$)")
_NOT_DATA = re.compile(r"(readme|licen[cs]e)(\.(txt|md|rst|rtf|pdf|html?))?|thumbs\.db|desktop\.ini", re.I)
_ENCRYPTED = 1  # a bit of a member's flags


class Contents(NamedTuple):
    """One of the two is given."""

    member: ZipInfo | None = None  # the one file
    document_parts: tuple[str, ...] = ()  # where the zip is itself a workbook or another document


def contents_of(stream: IO[bytes]) -> Contents:
    with decoding("the zip file or workbook", "the file is cut short or damaged"), ZipFile(stream) as archive:
        names = archive.namelist()
        if _DOCUMENT_PARTS.intersection(names):
            return Contents(document_parts=tuple(names))
        member = _only_one([member for member in archive.infolist() if _may_be_data(member.filename)])
        _require_readable(archive, member)
    return Contents(member)


@contextmanager
def unzipping(stream: IO[bytes], member: ZipInfo) -> Iterator[IO[bytes]]:
    with ZipFile(stream) as archive, archive.open(member) as content:
        yield content


def _may_be_data(name: str) -> bool:
    path = name.replace("\\", "/")
    _, _, file = path.rpartition("/")
    return bool(file) and not _HIDDEN.search(path) and not _NOT_DATA.fullmatch(file)


def _only_one(members: list[ZipInfo]) -> ZipInfo:
    if not members:
        raise PcaError("this zip holds no file of data")
    if len(members) > 1:
        names = listing([member.filename for member in members], 12)
        hint = "unzip it and name the table, or pipe one in, as in: unzip -p FILE.zip NAME | pcacli explain -"
        raise PcaError(f"this is a zip of {len(members):,} files, not of one table: {names}", hint)
    return members[0]


def _require_readable(archive: ZipFile, member: ZipInfo) -> None:
    if member.flag_bits & _ENCRYPTED:
        raise PcaError("this zip is encrypted", "unzip it with its password first")
    try:
        archive.open(member).close()
    except NotImplementedError as error:
        message = "this zip is packed by a method that pcacli does not read"
        raise PcaError(message, "unzip it first") from error
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Python unpacks the others without a bound
        require_proportion(member.file_size, member.compress_size)
