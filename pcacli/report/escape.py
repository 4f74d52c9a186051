"""Users' text stays text."""

import re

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
