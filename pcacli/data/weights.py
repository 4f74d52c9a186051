"""--weights"""

from dataclasses import dataclass, replace

from pcacli.data.block import Block
from pcacli.data.labels import Label

_RANGE = 1e100


@dataclass(frozen=True, eq=False)
class Weigh:
    """Take each row's weight from a label. It is no step of a model: new rows need none."""

    label: Label
    keeps_zeros = True

    def apply(self, block: Block) -> Block:
        weights = self.label.numbers(block)
        is_bad = ~((weights == 0) | ((weights > 1 / _RANGE) & (weights < _RANGE)))
        if is_bad.any():
            hint = "a weight is a positive number, or 0 to leave the row out of the fit"
            raise self.label.error(block, is_bad, "{} is no weight", hint)
        return replace(block, weights=weights)

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        return columns
