"""Users' text stays text."""

import re
from collections.abc import Sequence

_LONGEST = 80
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str, most: int | None = None) -> str:
    """Spell out the characters that would steer a terminal or break a page, and cut to a length."""
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    return text if most is None or len(text) <= most else text[: most - 1] + "…"


def abridged(text: str, most: int) -> str:
    """Cut in the middle, since names that are alike often differ only at one end."""
    text = visible(text)
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def all_abridged(texts: Sequence[str], most: int) -> list[str]:
    """Where any is too long, the words that all start or end with go first. No two come to read the same."""
    texts = list(map(visible, texts))
    if len(set(texts)) > 1 and max(map(len, texts)) > most:
        words = [text.split(" ") for text in texts]
        spare = min(map(len, words)) - 2
        first = max(min(_shared_start(words) - 1, spare), 0)
        last = max(min(_shared_start([own[::-1] for own in words]), spare - first), 0)
        before = "…" if first else ""
        after = "…" if last else ""
        texts = [before + " ".join(own[first : len(own) - last]) + after for own in words]
    while len(set(cut := [abridged(text, most) for text in texts])) < len(set(texts)) and most < _LONGEST:
        most += 4
    return cut


def _shared_start(lists: list[list[str]]) -> int:
    are_alike = [len(set(words)) == 1 for words in zip(*lists, strict=False)]
    return [*are_alike, False].index(False)
