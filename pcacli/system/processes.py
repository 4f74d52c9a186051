"""Worker processes, which never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager

from pcacli.errors import PcaError
from pcacli.system.outputs import discard_unfinished
from pcacli.system.threads import Workers, keep_to_one_core


@contextmanager
def processes(count: int) -> Iterator[Workers]:
    """So many workers, for as long as the block lasts."""
    # A fork starts with the imports done. The libraries' idle threads are safe under it, though Python warns.
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(count, context, _start_worker) as executor:
        try:
            yield Workers(executor.submit, ahead=8 * count)
        except BrokenProcessPool as error:
            raise PcaError("a worker process was killed, perhaps for want of memory") from error
        except BaseException:
            for child in multiprocessing.active_children():
                child.terminate()
            raise


def _start_worker() -> None:
    keep_to_one_core()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, and ends its workers
    signal.signal(signal.SIGTERM, _leave)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    """A parent that is killed outright cannot end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _leave(*_: object) -> None:
    discard_unfinished()
    os._exit(1)
