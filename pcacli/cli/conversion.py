"""Turn what was typed into numbers and choices.

Typer does that with pydantic, whose import is a quarter of a small run. So it is asked only about values
that are not plainly right, and those it refuses in its own words.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import signature
from typing import Any, Literal, Union, get_args, get_origin

from typer.core import TyperCommand


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        convert_plainly(self, ctx)
        return super().parse_args(ctx, args)


def convert_plainly(command: Any, ctx: Any) -> None:
    declared = signature(command.callback).parameters
    for parameter in command.get_params(ctx):
        kind = None
        if parameter.name in declared and not parameter.callback:
            kind, *_ = get_args(declared[parameter.name].annotation)
        parameter.process_value = partial(_value, kind, parameter.required, parameter.process_value)


def _value(kind: Any, is_required: bool, by_typer: Callable[[Any, Any], Any], ctx: Any, typed: Any) -> Any:
    if not typed and is_required:
        return by_typer(ctx, typed)
    if typed is None or typed is False:
        return typed
    if get_origin(kind) is Union:
        kind, _ = get_args(kind)
    if get_origin(kind) is Literal and typed in get_args(kind):
        return typed
    if kind in (bool, str, list[str], int, float):
        with suppress(ValueError):
            return kind(typed)
    return by_typer(ctx, typed)
