"""Refuse work that cannot fit, before the kernel kills it."""

import os
from contextlib import suppress
from pathlib import Path

from pcacli.errors import PcaError

_ALWAYS_FITS = 256 << 20


def require_memory(size: int, what: str, hint: str) -> None:
    if size > _ALWAYS_FITS and size > (limit := _memory_limit()):
        raise PcaError(f"{what} needs {size / 1e9:.1f} GB of memory, and there are {limit / 1e9:.1f}", hint)


def _memory_limit() -> float:
    """The least of the machine's memory, the process's limit and the container's."""
    limits = [float("inf")]
    with suppress(ImportError):
        import resource

        limits += [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
        limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    with suppress(OSError, ValueError):
        limits += [int(Path("/sys/fs/cgroup/memory.max").read_text())]
    return min(limit for limit in limits if limit > 0)
