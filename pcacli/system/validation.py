"""Check the types of what was read from JSON."""

from types import GenericAlias
from typing import Any, TypeVar

Kind = TypeVar("Kind")


def validate(kind: type[Kind], fields: dict[str, Any]) -> Kind:
    """The dataclass with these fields. It raises ValueError if any is absent, unknown or of another type."""
    # Typer has loaded pydantic already, so a command pays nothing for it.
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    strictness = ConfigDict(extra="forbid", allow_inf_nan=False)
    in_a_list: Any = GenericAlias(list, kind)  # a config reaches a plain dataclass only within a container
    try:
        return TypeAdapter(in_a_list, config=strictness).validate_python([fields])[0]
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"][1:]))
        if first["type"] == "missing":
            raise ValueError(f"it lacks '{key}'") from error
        if first["type"] == "unexpected_keyword_argument":
            raise ValueError(f"it has an unknown key '{key}'") from error
        raise ValueError(f"'{key}' is not valid") from error
