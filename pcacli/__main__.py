"""The `pcacli` program: what concerns the process rather than the commands."""

import gc
import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    # BLAS threads that spin while idle take a core from the parser.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    gc.set_threshold(200_000)  # the imports make many objects and no garbage
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(
                getattr(signal, name), lambda number, _: sys.exit(128 + number)
            )  # unwinds, and so tidies up
    try:
        from pcacli.cli.app import app

        app(prog_name="pcacli")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the interpreter a last walk over everything
        with suppress(OSError):
            sys.stdout.flush()


if __name__ == "__main__":
    main()
