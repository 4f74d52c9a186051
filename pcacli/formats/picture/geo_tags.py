"""Between a TIFF's tags and a place on the map."""

import re
from typing import Any

from pcacli.data.pixels.place import Place

NO_DATA = 42113  # GDAL's tag
_TAGS = {  # each field's code and type
    "pixel_scale": (33550, "d"),
    "tie_points": (33922, "d"),
    "transformation": (34264, "d"),
    "keys": (34735, "H"),
    "key_numbers": (34736, "d"),
    "key_texts": (34737, "s"),
    "rational_polynomials": (50844, "d"),
    "about_bands": (42112, "s"),
    "no_data": (NO_DATA, "s"),
}
_ON_THE_MAP = ("tie_points", "transformation", "keys", "rational_polynomials")
_STATISTIC = re.compile(r'\s*<Item name="STATISTICS_[^>]*>[^<]*</Item>')  # it would no longer be true


def place_of(page: Any) -> Place | None:
    fields: dict[str, Any] = {}
    for name, (code, kind) in _TAGS.items():
        value = page.tags.valueof(code)
        if value is not None:
            fields[name] = str(value) if kind == "s" else _as_tuple(value)
    if not any(fields.get(name) for name in _ON_THE_MAP):
        return None
    fields["about_bands"] = _STATISTIC.sub("", fields.get("about_bands", ""))
    return Place(page.dtype.name, **fields)


def tags_of(place: Place) -> list[tuple[Any, ...]]:
    """As tifffile's `extratags`."""
    tags = []
    for name, (code, kind) in _TAGS.items():
        if value := getattr(place, name):
            tags.append((code, kind, len(value), value.encode() if kind == "s" else value, True))
    return tags


def naming_bands(names: list[str]) -> str:
    """For `about_bands`."""
    items = (
        f'<Item name="DESCRIPTION" sample="{at}" role="description">{name}</Item>'
        for at, name in enumerate(names)
    )
    return f"<GDALMetadata>{''.join(items)}</GDALMetadata>"


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return (
        tuple(value.tolist() if hasattr(value, "tolist") else value)
        if hasattr(value, "__len__")
        else (value,)
    )
