"""Typer has no option groups, so a command's classes of options are flattened into its parameters."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import Field, fields
from typing import Annotated, Any

import typer

from pcacli.options import Options, flag
from pcacli.steps import TRANSFORMS

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help="Files or folders; - is standard input.")]
_BY_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def with_flags(command: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """The command with one parameter for each field of its groups of options, bar those left out.

    For `def reduce(fit_options: FitOptions)`, Typer sees `--scale`, `--top` and the rest. Their values are
    put into a `FitOptions` again before the command is called.
    """
    groups: dict[str, Any] = {}
    parameters = []
    for parameter in inspect.signature(command).parameters.values():
        kind = parameter.annotation
        if isinstance(kind, type) and issubclass(kind, Options):
            groups[parameter.name] = kind
        else:
            parameters.append(parameter.replace(kind=_BY_KEYWORD))
    for group in groups.values():
        parameters += [_flag(field, group.heading) for field in fields(group) if field.name not in without]

    def flat_command(**values: Any) -> None:
        for name, group in groups.items():
            given = {field.name: values.pop(field.name, None) for field in fields(group)}
            values[name] = group(**{key: value for key, value in given.items() if value is not None})
        command(**values)

    flat_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    flat_command.__doc__ = command.__doc__
    return flat_command


def _flag(field: Field[Any], panel: str) -> inspect.Parameter:
    about = field.metadata
    kind: Any = field.type
    default = field.default
    text = about["help"]
    if field.name == "transform":  # the options cannot name its choices: the steps import those
        text += "".join(f"\n\n{entry.spelling}  {entry.transform_help}" for entry in TRANSFORMS.values())
    if default == ():  # it may be repeated
        kind = list[str] | None
        default = None
    elif about["as_text"]:
        kind = str | None
        if default:
            text = f"{text.removesuffix('.')} (default {str(default).strip('()').replace(' ', '')})."
        default = None

    names = about["flags"]
    is_switch = any("/" in name for name in names)  # as in --header/--no-header
    if not is_switch:
        names += (flag(field.name),)
    option = typer.Option(
        *names,
        help=text,
        metavar="" if kind in (bool, bool | None) else about["metavar"],
        rich_help_panel=about["group"] or panel,
        show_default=False,
    )
    return inspect.Parameter(field.name, _BY_KEYWORD, default=default, annotation=Annotated[kind, option])
