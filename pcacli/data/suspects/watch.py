"""Judge a table's rows as they are read, during whichever pass comes first."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from pcacli.data.block import Block
from pcacli.data.source import PendingBlock
from pcacli.data.suspects.evidence import Evidence, Scope, Suspects
from pcacli.data.suspects.fill_codes import FillCode, lone_codes
from pcacli.data.suspects.messages import Places, lone_code_notes, suspects_error
from pcacli.errors import Note


@dataclass(frozen=True)
class Screening:
    """How a table is to be judged."""

    scope: Scope = Scope.NOTHING
    drops: bool = False  # or else suspects are an error
    is_too_late: bool = False  # for that, since rows leave as they come
    has_lines: bool = True  # a transposed table's rows are on none
    named_rows: Sequence[str] = ()  # by --exclude-rows, which must all be there
    heading_labels: Sequence[str] = ()  # of rows that are there, though in no block
    known_codes: Collection[float] | None = None  # to a model, if the rows are its new data
    is_settled: Callable[[FillCode], bool] | None = None  # by a model, one way or the other

    @property
    def looks_ahead(self) -> bool:
        return self.drops and not self.is_too_late

    def suspects_in(self, evidence: Evidence, columns: Sequence[str]) -> Suspects:
        codes, totals = evidence.suspects(columns, self.known_codes)
        if self.is_settled:
            codes = [code for code in codes if not self.is_settled(code)]
        return Suspects(codes, totals)

    def about_lone_codes(self, evidence: Evidence, columns: Sequence[str]) -> list[Note]:
        """Only in a fit. In new rows they spoil no others, and `check` flags them."""
        if evidence.extremes is None or self.known_codes is not None:
            return []
        return lone_code_notes(
            lone_codes(evidence.extremes, columns), Places(self.has_lines, names_files=True)
        )


@dataclass(eq=False)
class Watch:
    """With no `screening` it only gathers, for the watch over the whole of which its rows are a part."""

    scope: Scope = Scope.NOTHING
    screening: Screening | None = None
    evidence: Evidence = field(default_factory=Evidence)
    is_over: bool = False
    _unmerged: dict[int, Evidence] = field(default_factory=dict)  # threads finish in any order
    _merged: int = 0

    @classmethod
    def of(cls, screening: Screening) -> Watch:
        """Suspects that are to be dropped need a pass of their own: it is too late during another."""
        return cls(Scope.NOTHING if screening.looks_ahead else screening.scope, screening)

    def for_part(self) -> Watch:
        return Watch(self.scope, is_over=self.is_over)

    def observe(self, blocks: Iterator[PendingBlock]) -> Iterator[PendingBlock]:
        """The same blocks, each looked at on the thread that reads it."""
        if self.is_over:
            return blocks
        self.evidence = Evidence()
        self._unmerged.clear()
        self._merged = 0
        return (partial(self._look, number, read) for number, read in enumerate(blocks))

    def catch_up(self) -> None:
        while self._merged in self._unmerged:
            self.evidence.add(self._unmerged.pop(self._merged))
            self._merged += 1

    def conclude(self, columns: Sequence[str]) -> list[Note]:
        """Once all rows have gone by: refuse any suspects, and say what the reader left out."""
        screening = self.screening
        was_over = self.is_over
        self.is_over = True
        if was_over or screening is None:
            return []
        omissions = self.evidence.omissions
        omissions.require_rows(screening.named_rows, screening.heading_labels)
        suspects = screening.suspects_in(self.evidence, columns)
        warnings = screening.about_lone_codes(self.evidence, columns)
        self.evidence = Evidence()
        if not screening.drops and (any(suspects) or omissions.headers):
            raise suspects_error(suspects, omissions.headers, screening.has_lines)
        if any(suspects):
            error = suspects_error(suspects, omissions.headers, screening.has_lines)
            error.hint = (
                "from a slow pipe, only the model's own codes can be dropped; give the rows as a file"
            )
            raise error
        return omissions.notes() + warnings

    def _look(self, number: int, read: PendingBlock) -> Block:
        block = read()
        self._unmerged[number] = Evidence.of(block, self.scope)
        return block
