"""What pcacli has to tell its user: errors, warnings and notes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple


class PcaError(Exception):
    """Bad data or a failed read or write: where, what, and what to try."""

    def __init__(
        self,
        message: str,
        hint: str = "",
        *,
        file: str | None = None,
        line: int | None = None,
        column: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message, self.hint = message, hint
        self.file, self.line, self.column = file, line, column

    def __str__(self) -> str:
        parts = (self.file, self.line and f"line {self.line}", self.column and f"column '{self.column}'")
        place = ", ".join(part for part in parts if part)
        return f"{place}: {self.message}" if place else self.message


class UsageError(PcaError):
    """Options that are wrong whatever the data holds."""


class PcaWarning(UserWarning):
    """Raised by the Python API where the command would print a warning."""


class Note(NamedTuple):
    """Something decided on the user's behalf. A warning is shown even under --quiet."""

    text: str
    warning: bool = False


@contextmanager
def naming_file(file: str) -> Iterator[None]:
    """Name `file` in any error that names none yet."""
    try:
        yield
    except PcaError as error:
        error.file = error.file or file
        raise


@contextmanager
def decoding(what: str, hint: str = "") -> Iterator[None]:
    """Report a library's failure to decode `what`. Each decoder has exception types of its own."""
    try:
        yield
    except (PcaError, MemoryError):
        raise
    except Exception as error:
        raise PcaError(f"cannot read {what}: {error or type(error).__name__}", hint) from error


def as_pca_error(error: PcaError | OSError | MemoryError) -> PcaError:
    """Any failure that a user can cause, in our own form."""
    if isinstance(error, MemoryError):
        return PcaError(
            "out of memory", "free some or, for a table, analyse fewer columns with --top or --columns"
        )
    if isinstance(error, OSError):
        return PcaError(error.strerror or str(error), file=error.filename and str(error.filename))
    return error


def listing(names: Sequence[str], most: int = 6) -> str:
    """Names for a message, cut short when there are many."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
