"""How long work tells whoever watches it."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # what is being done, and the share of it so far (0 where unknown)


def unwatched(stage: str, share: float) -> None:
    pass
