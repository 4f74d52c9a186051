"""Any text to UTF-8."""

import codecs
import math
from collections.abc import Iterable, Iterator

from pcacli.errors import PcaError

_HINT = "name the text's encoding with --encoding"


def encoding_of(data: bytes) -> str:
    if data.isascii():
        return "utf-8"
    from charset_normalizer import from_bytes

    # Every encoding that decodes it, however odd the text. Where UTF-8 does, that is no accident.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    guess = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if guess is None:
        raise PcaError(
            "this is not a table in UTF-8, UTF-16 or Windows-1252, nor a known kind of image", _HINT
        )
    return codecs.lookup(guess.encoding).name


def as_utf8(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from (text.encode() for text in codecs.iterdecode(pieces, encoding))
    except UnicodeError as error:
        raise PcaError(f"the text is not {encoding}: {error}", _HINT) from error
