"""The cores and memory that this process may use: the machine's, or less in a container or a batch job."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

MEMBERSHIP = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(visible, cpu_quota()))


def workers(bytes_each: int) -> int:
    """How many threads or processes of this size to run at once."""
    return int(max(min(cores(), memory() / bytes_each), 1))


def memory() -> float:
    """In bytes."""
    limits = [_memory_quota()]
    with suppress(ImportError):
        import resource

        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
        limits.append(resource.getrlimit(resource.RLIMIT_DATA)[0])
    return min(limit for limit in limits if limit > 0)


@cache
def cpu_quota() -> float:
    """In cores; infinite where there is none."""
    quotas = [math.inf]
    for group in _groups("cpu"):
        numbers = _numbers(group / "cpu.max")
        numbers += _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        if len(numbers) == 2:
            quotas.append(numbers[0] / numbers[1])
    return min(quotas)


@cache
def _memory_quota() -> float:
    quotas = [math.inf]
    for group in _groups("memory"):
        quotas += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(quotas)


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups, of version 1 or 2, and those above them, whose limits hold too."""
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(name.lstrip("/"))
                yield from (CGROUPS / controllers / group for group in (own, *own.parents))


def _numbers(file: Path) -> list[int]:
    """'max' and -1, which mean no limit, are left out."""
    try:
        return [int(word) for word in file.read_text().split() if word.isdigit()]
    except OSError:
        return []
