"""Check the types of what was read from JSON."""

from typing import Any, ClassVar


class Validated:
    """The base of a dataclass that is filled from JSON. An unknown key, or a NaN, is an error."""

    __slots__ = ()
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


def validate[Record: Validated](kind: type[Record], fields: dict[str, Any]) -> Record:
    """The dataclass with these fields. It raises ValueError if any is absent, unknown or of another type."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "value_error":
            raise ValueError(first["ctx"]["error"]) from error
        if first["type"] == "missing":
            raise ValueError(f"it lacks '{key}'") from error
        if first["type"] == "unexpected_keyword_argument":
            raise ValueError(f"it has an unknown key '{key}'") from error
        raise ValueError(f"'{key}' is not valid") from error
