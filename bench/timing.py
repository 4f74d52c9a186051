"""Time whole processes, in turns, and print Markdown tables."""

import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

PEERS = Path(__file__).parent.resolve() / "peers"
PYTHON = shlex.quote(sys.executable)
PCACLI = shlex.quote(str(Path(sys.executable).with_name("pcacli")))
_SLOW = 6.0  # seconds; a slower command runs once

# A small parent, because a child's peak memory starts at its parent's.
_PROBE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ), 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.perf_counter() - start, megabytes, usage.ru_utime + usage.ru_stime, status)
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float  # user and system

    def __str__(self) -> str:
        return f"{self.seconds:.2f} / {self.megabytes:.0f}"


def peer(script: str, python: str = PYTHON) -> str:
    return f"{'Rscript' if script.endswith('.R') else python} {shlex.quote(str(PEERS / script))}"


def race(commands: Mapping[str, str], rounds: int = 5) -> dict[str, Timing]:
    """Each command's best time, inputs cached. `{out}` in it becomes out-NAME, removed before each run."""
    best: dict[str, Timing] = {}
    for _ in range(rounds):
        for name, command in commands.items():
            if name not in best or best[name].seconds < _SLOW:
                subprocess.run(f"rm -rf {(out := output(name))} {out}.*", shell=True, check=True)
                subprocess.run(
                    ["cat", *filter(os.path.isfile, command.split())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                )
                timing = _timed(command.replace("{out}", out))
                best[name] = min(best.get(name, timing), timing)
    return best


def output(name: str) -> str:
    return "out-" + "".join(filter(str.isalnum, name))


def processor() -> str:
    names = re.findall(r"Model name: *(.*)|(L[23]) cache: *(.*)", subprocess.getoutput("lscpu"))
    return "; ".join(" ".join(filter(None, parts)) for parts in names) or platform.processor()


def works(command: str) -> bool:
    return subprocess.run(command, shell=True, capture_output=True).returncode == 0


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def _timed(command: str) -> Timing:
    done = subprocess.run(
        [sys.executable, "-S", "-c", _PROBE, command], capture_output=True, text=True, check=True
    )
    *figures, status = done.stdout.splitlines()[-1].split()
    if int(status):
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return Timing(*map(float, figures))
