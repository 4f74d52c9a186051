"""What pcacli has to tell its user: errors, warnings and notes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Self


class PcaError(Exception):
    """Bad data or a failed read or write: where, what, and what to try."""

    only_for_fits = ""  # the end of the hint, where a saved model leaves no such choice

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
        self.message = message
        self.hint = hint
        self.file = file
        self.line = line
        self.column = column

    def or_in_a_fit(self, other_way: str) -> Self:
        self.only_for_fits = f"; or {other_way}"
        self.hint += self.only_for_fits
        return self

    def __str__(self) -> str:
        parts = []
        if self.file:
            parts.append(self.file)
        if self.line:
            parts.append(f"line {self.line}")
        if self.column:
            parts.append(f"column '{self.column}'")
        if not parts:
            return self.message
        return f"{', '.join(parts)}: {self.message}"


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
    except PcaError, MemoryError:
        raise
    except Exception as error:
        raise PcaError(f"cannot read {what}: {error or type(error).__name__}", hint) from error


def as_pca_error(error: PcaError | OSError | MemoryError) -> PcaError:
    """Any failure that a user can cause, in our own form."""
    if isinstance(error, MemoryError):
        hint = "free some or, for a table, analyse fewer columns with --top or --columns"
        return PcaError("out of memory", hint)
    if isinstance(error, OSError):
        file = str(error.filename) if error.filename else None
        return PcaError(error.strerror or str(error), file=file)
    return error


def listing(names: Sequence[str], most: int = 6) -> str:
    """Names for a message, cut short when there are many."""
    text = ", ".join(names[:most])
    if len(names) > most:
        text += f" and {len(names) - most:,} more"
    return text


def place(file: str, line: int, names_file: bool) -> str:
    """For a message, which names the file only where several are in play."""
    return f"{file}, line {line}" if names_file else f"line {line}"


def row_name(labels: Sequence[str], lead: str = " ") -> str:
    """For a message: the first label that is not empty, after `lead`; or nothing."""
    return next((f"{lead}'{label}'" for label in labels if label), "")


def quoted(text: str) -> str:
    """For a hint, as a shell takes it."""
    return "'" + text.replace("'", "'\\''") + "'"


def counted(count: int, noun: str) -> str:
    """As in '1 row' and '1,200 rows'."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"
