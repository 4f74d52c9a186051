"""The `pcacli` program: what concerns the process rather than the commands."""

import atexit
import gc
import math
import os
import signal
import sys

from pcacli.system import quotas


def prepare_process() -> None:
    """Settings that only a whole program may choose. They must come before numpy is imported."""
    os.environ.setdefault(
        "OPENBLAS_THREAD_TIMEOUT", "12"
    )  # idle BLAS threads would spin on the parser's cores
    if math.isfinite(quotas.cpu_quota()):  # BLAS and Arrow would start a thread for each core of the host
        os.environ.setdefault("OMP_NUM_THREADS", str(quotas.cores()))
    bytes(30 << 20)  # having freed a block this large, glibc reuses such blocks and faults in no new ones
    gc.set_threshold(200_000)  # the imports make many objects and no garbage
    atexit.register(gc.freeze)  # spares the interpreter a last walk over them
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))  # unwinds, and so tidies up


def main() -> None:
    try:
        prepare_process()
        from pcacli.cli.app import app

        app(prog_name="pcacli")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
