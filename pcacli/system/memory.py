"""Refuse work that cannot fit, before the kernel kills it."""

from pcacli.errors import PcaError
from pcacli.system import quotas

_AT_REST = 100 << 20  # Python and the libraries
_ALWAYS_UNPACKED = 128 << 20
_MOST_GROWTH = 500


def require_memory(size: int, what: str, hint: str) -> None:
    free = max(quotas.memory() - _AT_REST, _AT_REST)
    if size > free:
        raise PcaError(f"{what} needs {size / 1e9:.1f} GB of memory, and there are {free / 1e9:.1f}", hint)


def require_proportion(unpacked: int, stored: int, always: int = _ALWAYS_UNPACKED) -> None:
    """Refuse a small file that would fill the memory. Real data packs far less well, or is under `always`."""
    if unpacked > max(always, _MOST_GROWTH * stored):
        raise PcaError(
            f"its {stored:,} bytes would unpack to over {unpacked / 1e6:,.0f} MB, "
            f"past the limit of {_MOST_GROWTH} times a file's size",
            "if the file is whole and that is right, save it without compression",
        )
