"""What the groups of options share."""

import math
from dataclasses import field, fields
from numbers import Integral
from typing import Any, ClassVar, NoReturn

from pcacli.errors import UsageError


def option(
    text: str,
    *flags: str,
    default: Any = None,
    metavar: str | None = None,
    as_text: bool = False,
    group: str | None = None,
) -> Any:
    """A field with its help text. With `as_text`, the command line hands it over unparsed.

    `group` is its place in --help, if not that of its class.
    """
    metadata = {"help": text, "flags": flags, "metavar": metavar, "as_text": as_text, "group": group}
    return field(default=default, metadata=metadata)


def flag(name: str) -> str:
    """An option's name as it is typed."""
    return "--" + name.replace("_", "-")


class Options:
    """A group of options, with the checks and conversions that the groups share."""

    heading: ClassVar[str]  # of the group in --help

    def given(self) -> list[str]:
        """The names of the options that differ from their defaults."""
        declared = fields(self)  # type: ignore[arg-type]
        return [option.name for option in declared if getattr(self, option.name) != option.default]

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _refuse(self, name: str, expectation: str) -> NoReturn:
        raise UsageError(f"{flag(name)} must be {expectation}, not {getattr(self, name)!r}")

    def _require_whole(self, name: str, least: int) -> None:
        value = getattr(self, name)
        if value is None:
            return
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
            self._refuse(name, f"a whole number from {least}")

    def _require_choice(self, name: str, choices: tuple[Any, ...]) -> None:
        if getattr(self, name) not in (None, *choices):
            self._refuse(name, " or ".join(map(repr, choices)))

    def _require_at_most_one(self, *names: str) -> None:
        given = [flag(name) for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise UsageError(f"{given[0]} and {given[1]} cannot be used together", "give one of them")

    def _require_plot_name(self, name: str) -> None:
        path = getattr(self, name)
        if path is not None and not path.lower().endswith((".png", ".svg", ".pdf")):
            self._refuse(name, "a .png, .svg or .pdf")

    def _parse_share(self, name: str) -> None:
        value = getattr(self, name)
        if value is None:
            return
        text = str(value).strip()
        try:
            share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            share = math.nan
        if not 0 <= share <= 1:
            self._refuse(name, "a share such as 0.9 or 90%")
        self._set(name, share)

    def _parse_share_above_zero(self, name: str) -> None:
        self._parse_share(name)
        if getattr(self, name) == 0:
            self._refuse(name, "above 0")

    def _parse_texts(self, name: str) -> None:
        """From Python, one value may come without a list around it."""
        value = getattr(self, name)
        if value is None:
            value = []
        elif isinstance(value, str) or not hasattr(value, "__iter__"):
            value = [value]
        self._set(name, tuple(map(str, value)))
