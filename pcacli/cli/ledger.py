"""What a batch has done, to be said once at its end."""

from collections import Counter
from dataclasses import dataclass, field

from pcacli.errors import Note, counted
from pcacli.run.job import Summary

_MOST_NOTES = 8


@dataclass
class Ledger:
    done: int = 0
    failed: int = 0
    up_to_date: int = 0
    passed: int = 0
    did_not_pass: int = 0
    notes: Counter[Note] = field(default_factory=Counter)
    sizes: list[tuple[int, int]] = field(default_factory=list)

    def add(self, summary: Summary) -> None:
        if summary.was_up_to_date:
            self.up_to_date += 1
            return
        self.done += 1
        if summary.gate_failed:
            self.did_not_pass += 1
        elif summary.verdict:
            self.passed += 1
        self.notes.update(note for note in summary.notes if not note.warning)
        if summary.sizes:
            self.sizes.append(summary.sizes)

    def common_notes(self) -> list[Note]:
        common = self.notes.most_common(_MOST_NOTES)
        return [Note(f"{note.text} ({counted(count, 'file')})") for note, count in common]

    def last_line(self) -> str:
        parts = [f"done: {counted(self.done, 'file')}"]
        if self.up_to_date:
            parts.append(f"{self.up_to_date:,} up to date")
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if self.passed == self.done and self.passed and not self.failed:
            parts.append("all passed")
        if self.did_not_pass:
            parts.append(f"{self.did_not_pass:,} did not pass")
        if not self.sizes:
            return ", ".join(parts)
        bytes_in = sum(before for before, _ in self.sizes)
        bytes_out = sum(after for _, after in self.sizes)
        grown = sum(after > before for before, after in self.sizes)
        totals = f"{bytes_in:,} bytes in, {bytes_out:,} bytes out; {grown:,} of {self.done:,} grew"
        return f"{', '.join(parts)}; {totals}"
