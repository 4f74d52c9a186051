"""The commands, and the one place where errors become exit codes."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pcacli.cli.check import check
from pcacli.cli.compress_image import compress_image
from pcacli.cli.conversion import Command, convert_plainly
from pcacli.cli.explain import explain
from pcacli.cli.flags import with_flags
from pcacli.cli.messages import show_error
from pcacli.cli.reconstruct import reconstruct
from pcacli.cli.reduce import reduce
from pcacli.errors import PcaError, UsageError, as_pca_error
from pcacli.options import FIT_OPTIONS_OF_MODELS, FitOptions
from pcacli.version import VERSION


class Commands(TyperGroup):
    """Turns each error into a message and an exit code."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        convert_plainly(self, ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        # Here, because further out Typer would turn a closed pipe into exit 1.
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(0) from None
        except (PcaError, OSError, MemoryError) as error:
            show_error(as_pca_error(error))
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from None


def _show_version(asked: bool) -> None:
    if asked:
        print(f"pcacli {VERSION}")
        raise typer.Exit


def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Principal component analysis for tables and images. Start with: pcacli explain FILE"""


_FIT_ONLY = (
    *(field.name for field in fields(FitOptions) if field.name not in FIT_OPTIONS_OF_MODELS),
    "save_model",
)
_NOT_FOR_SCORES = ("label", "columns", "transpose", "metadata", "flags", "below", "bands", "stack", "grey")

_COMMANDS: dict[str, tuple[Callable[..., None], Sequence[str]]] = {  # with the options that each lacks
    "reduce": (reduce, ()),
    "explain": (explain, ("to", "decimals", "dtype", "unit_length")),
    "check": (check, ("dtype", "unit_length")),
    "reconstruct": (reconstruct, (*_FIT_ONLY, *_NOT_FOR_SCORES, "unit_length")),
    "compress-image": (compress_image, ("decimals", "dtype", "unit_length", "combine")),
}


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """With only the command that they start with, if any: Typer takes a while over each one's options."""
    app = typer.Typer(
        cls=Commands,
        callback=_main,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        command, without = _COMMANDS[name]
        app.command(name, cls=Command)(with_flags(command, without))
    return app
