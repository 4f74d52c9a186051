"""The commands, and the one place where errors become exit codes."""

import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pcacli.cli.check import check
from pcacli.cli.compress_image import compress_image
from pcacli.cli.explain import explain
from pcacli.cli.flags import with_flags
from pcacli.cli.messages import show_error
from pcacli.cli.reconstruct import reconstruct
from pcacli.cli.reduce import reduce
from pcacli.errors import PcaError, UsageError, as_pca_error
from pcacli.version import VERSION


class Commands(TyperGroup):
    """Turns each error into a message and an exit code."""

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


app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"pcacli {VERSION}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Principal component analysis for tables and images. Start with: pcacli explain FILE"""


_FIT_ONLY = ("variance", "scale", "no_center", "ddof", "whiten", "transform", "top", "save_model")
_NOT_FOR_SCORES = ("label", "columns", "transpose", "flags", "below", "bands", "grey")

app.command("reduce")(with_flags(reduce))
app.command("explain")(with_flags(explain, without=("to", "decimals")))
app.command("check")(with_flags(check))
app.command("reconstruct")(with_flags(reconstruct, without=_FIT_ONLY + _NOT_FOR_SCORES))
app.command("compress-image")(with_flags(compress_image, without=("decimals", "combine")))
