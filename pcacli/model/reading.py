"""What a model remembers of how its table's cells and rows were read, so that new data is read alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pcacli.options import Below, ReadOptions, Suspects


@dataclass(frozen=True)
class Reading:
    na: tuple[str, ...] = ()
    flags: bool = False
    below: Below | None = None
    exclude_rows: tuple[str, ...] = ()
    suspects: Suspects | None = None
    fill_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # that were dropped, by column
    units: Mapping[str, str] = field(default_factory=dict)  # of the columns whose cells all had one

    @classmethod
    def of(
        cls, options: ReadOptions, fill_codes: Mapping[str, tuple[float, ...]], units: Mapping[str, str]
    ) -> Reading:
        return cls(
            na=options.na,
            flags=bool(options.flags),
            below=options.below,
            exclude_rows=options.exclude_rows,
            suspects=options.suspects,
            fill_codes=fill_codes,
            units=units,
        )

    def added_to(self, options: ReadOptions) -> ReadOptions:
        """Lists grow; of the rest, what is given now counts."""
        return replace(
            options,
            na=tuple(dict.fromkeys(self.na + options.na)),
            flags=options.flags or self.flags,
            below=options.below or self.below,
            exclude_rows=tuple(dict.fromkeys(self.exclude_rows + options.exclude_rows)),
            suspects=options.suspects or self.suspects,
        )
