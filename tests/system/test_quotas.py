"""The room that a container allows."""

import math
import os
from pathlib import Path

import pytest
from support import put

from pcacli import PcaError
from pcacli.system import memory, quotas


@pytest.fixture
def container(monkeypatch):
    monkeypatch.setattr(quotas, "MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(quotas, "CGROUPS", Path("groups"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    quotas.cpu_quota.cache_clear(), quotas._memory_quota.cache_clear()
    yield
    quotas.cpu_quota.cache_clear(), quotas._memory_quota.cache_clear()


@pytest.mark.parametrize(
    "limits",
    [
        {"../membership": "0::/", "cpu.max": "250000 100000", "memory.max": "536870912"},
        {
            "../membership": "0::/job/step",
            "job/cpu.max": "250000 100000",
            "job/memory.max": "536870912",
            "job/step/cpu.max": "max 100000",
            "job/step/memory.max": "max",
        },
        {
            "../membership": "4:memory:/docker/1f / 3:cpu,cpuacct:/docker/1f",
            "cpu,cpuacct/cpu.cfs_quota_us": "250000",
            "cpu,cpuacct/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "536870912",
        },
    ],
)
def test_a_containers_quotas(container, limits):
    for name, text in limits.items():
        put(f"groups/{name}", text)
    assert (quotas.cores(), quotas.memory(), quotas.workers(256 << 20)) == (3, 512 << 20, 2)
    with pytest.raises(PcaError, match="memory"):
        memory.require_memory(600 << 20, "this", "")


def test_no_quota(container):
    assert quotas.cores() == 64 and quotas.cpu_quota() == math.inf
