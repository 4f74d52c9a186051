"""What may stand beside a number in its cell: a unit, a flag, or a sign that it is only a limit."""

import re

BELOW = r"^\s*[<≤]=?\s*"
_SYMBOLS = r"[*†‡#]+|\[[a-z0-9]{1,3}\]|\([a-z]{1,3}\)"
FLAG_AT_END = rf"\s*(?:{_SYMBOLS}|[A-Za-z]+)$"

_NUMBER_AND_SUFFIX = re.compile(rf"(.*?\d%?)(\s*(?:{_SYMBOLS}|[°º]?[^\W\d_][\w/·°^]*\.?|°))")
# Those that look like flags. To drop the M of 1.2M, or the g of 500 g beside 2 kg, would change the number.
_SHORT_UNITS = frozenset(
    re.findall(
        r"\S+",
        """k K M B T bn mn t kg g mg µg ug ng lb lbs oz km m cm mm µm um nm mi yd ft in l L dl ml mL ha
        ms sec min h hr hrs day wk mo y yr yrs am pm mph kph rpm ppm ppb pct cal bar psi kb mb gb KB MB GB""",
    )
)


def number_and_suffix(text: str) -> tuple[str, str]:
    """'12 kg' gives '12' and ' kg'. The suffix is empty where there is none."""
    parts = _NUMBER_AND_SUFFIX.fullmatch(text)
    return (parts[1], parts[2]) if parts else (text, "")


def is_flag(suffix: str, number: str) -> bool:
    """A letter straight after a whole number makes a name, such as 12b."""
    flag = suffix.strip()
    if re.fullmatch(_SYMBOLS, flag):
        return True
    stands_apart = flag != suffix or not number.isdigit()
    return stands_apart and flag not in _SHORT_UNITS and bool(re.fullmatch(r"[a-z]{1,3}|[A-Z]", flag))


def is_unit(suffix: str) -> bool:
    return suffix[0].isspace() or suffix[0] in "°º" or suffix in _SHORT_UNITS
