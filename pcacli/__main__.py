"""The `pcacli` program: what concerns the process rather than the commands."""

import atexit
import ctypes
import gc
import math
import os
import signal
import sys
from contextlib import suppress

from pcacli.system import quotas

_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8

_exit_codes: list[object] = []


def main() -> None:
    try:
        prepare_process()
        from pcacli.cli.app import app_for

        app_for(sys.argv[1:])(prog_name="pcacli")
    except KeyboardInterrupt:
        sys.exit(130)
    except SystemExit as exit:
        _exit_codes.append(exit.code)
        raise


def prepare_process() -> None:
    """Settings that only a whole program may choose. They must come before numpy is imported."""
    # Idle BLAS threads would spin on the parser's cores.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    if math.isfinite(quotas.cpu_quota()):  # BLAS and Arrow would start a thread for each core of the host
        os.environ.setdefault("OMP_NUM_THREADS", str(quotas.cores()))
    _reuse_freed_memory()
    gc.set_threshold(200_000)  # the imports make many objects and no garbage
    sys.unraisablehook = _report_unraisable
    atexit.register(_leave_at_once)  # the first to be registered is the last to run
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)


def _reuse_freed_memory() -> None:
    """Have glibc keep one heap for all threads, with the blocks on it, and so fault in few new pages."""
    with suppress(OSError, AttributeError, TypeError):  # another C library
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 30 << 20)
        mallopt(_M_TRIM_THRESHOLD, 120 << 20)


def _report_unraisable(unraisable: sys.UnraisableHookArgs) -> None:
    """Once a write has failed, and that has been told, gzip's buffer complains again as it goes."""
    if str(unraisable.exc_value) != "lost gzip_file":
        sys.__unraisablehook__(unraisable)


def _leave_at_once() -> None:
    """Taking the modules and libraries apart shows in a small run, and nothing needs it."""
    if _exit_codes and isinstance(_exit_codes[0], int):
        with suppress(OSError, ValueError, AttributeError):  # Python's own exit then reports it
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(_exit_codes[0])
    gc.freeze()  # spares the interpreter a last walk over the objects


def _unwind(signal_number: int, frame: object) -> None:
    """Leave by an exception, so that unfinished outputs are tidied up."""
    sys.exit(128 + signal_number)


if __name__ == "__main__":
    main()
