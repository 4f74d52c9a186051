"""Typer has no option groups, so a command's settings classes are flattened into its parameters."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import Field, fields, is_dataclass
from typing import Annotated, Any

import typer

from pcacli.options import flag

Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Files or folders; - is standard input.")
]


def grouped(command: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """The command with one parameter for each field of its dataclass parameters, bar those left out."""
    declared = inspect.signature(command).parameters.values()
    groups = {
        parameter.name: (group, [field for field in fields(group) if field.name not in without])
        for parameter in declared
        if is_dataclass(group := parameter.annotation) and isinstance(group, type)
    }

    def flat(**values: Any) -> None:
        for name, (group, options) in groups.items():
            given = {field.name: values.pop(field.name) for field in options}
            values[name] = group(**{key: value for key, value in given.items() if value is not None})
        command(**values)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in declared if p.name not in groups]
    parameters += [_parameter(field, group.title) for group, options in groups.values() for field in options]
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    flat.__doc__ = command.__doc__
    return flat


def _parameter(field: Field[Any], panel: str) -> inspect.Parameter:
    about, repeats = field.metadata, field.default == ()
    flags = (
        about["flags"] if any("/" in name for name in about["flags"]) else (*about["flags"], flag(field.name))
    )
    kind = list[str] | None if repeats else about["typed"] | None if about["typed"] else field.type
    default = None if repeats or about["typed"] else field.default
    shown = str(field.default) if about["typed"] and field.default else False
    option = typer.Option(
        *flags, help=about["help"], metavar=about["value"], rich_help_panel=panel, show_default=shown
    )
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )
