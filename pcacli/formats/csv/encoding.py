"""Any text to UTF-8."""

import codecs
import math
import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from pcacli.errors import PcaError

_GUESSES = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}
_HINT = "save the whole file in one encoding, or name the one that it has, as in --encoding cp1252"
_FIRST_CHARACTER = re.compile(rb"\A\xff\xfe|\A\xfe\xff|[\x80-\xff][\x80-\xbf]{0,3}")
_UTF8_LETTER = re.compile(rb"\xc3[\xa1-\xbc]")  # Windows-1252 decodes these too, but é as Ã©


class Undecodable(PcaError):
    """Raised after the text before it has been given, so that its reader knows the line."""


@dataclass
class Encoding:
    """One file's encoding. Unless it is given, the first character beyond ASCII decides it, for good."""

    name: str | None = None
    is_guessed: bool = False

    def __str__(self) -> str:
        return _GUESSES.get(self.name or "utf-8") or str(self.name)

    @property
    def keeps_offsets(self) -> bool:
        """Whether the text so far has the same bytes in the file as in UTF-8."""
        return self.name in (None, "utf-8")

    def as_utf8(self, pieces: Iterable[bytes]) -> Generator[bytes]:
        pieces = iter(pieces)
        for piece in pieces:
            if self.name is None and piece.isascii():
                yield piece
                continue
            ahead = [piece]
            if self.name is None:
                if not piece[-1:].isascii():
                    ahead += islice(pieces, 1)  # the character may end there
                self.name = _guess(b"".join(ahead))
                self.is_guessed = True
            yield from filter(None, self._decode(chain(ahead, pieces), self.name))

    def _decode(self, pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(name)()
        may_turn_to_utf8 = self.is_guessed and name == "cp1252"
        for piece in chain(pieces, [b""]):
            letter = _UTF8_LETTER.search(piece) if may_turn_to_utf8 else None
            if letter:
                yield piece[: letter.start()].decode(name, "replace").encode()
                raise Undecodable(f"the text turns from {self} to UTF-8 here", _HINT)
            state = decoder.getstate()
            try:
                yield decoder.decode(piece, final=not piece).encode()
            except UnicodeError as error:
                decoder.setstate(state)
                buffered, _ = state
                sound = max(getattr(error, "start", 0) - len(buffered), 0)
                yield decoder.decode(piece[:sound]).encode(errors="replace")
                raise Undecodable(f"the text here is not {self}", _HINT) from error


def _guess(text: bytes) -> str:
    from charset_normalizer import from_bytes

    # One character, since a longer sample with one stray byte would pass whole as Windows-1252.
    character = next(_FIRST_CHARACTER.finditer(text))[0]
    matches = from_bytes(character, cp_isolation=list(_GUESSES), threshold=math.inf)
    possible = {codecs.lookup(name).name for match in matches for name in match.could_be_from_charset}
    return next((name for name in _GUESSES if name in possible), "utf-8")
