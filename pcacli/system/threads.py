"""Run work on all cores and take the results in order, so that they never depend on timing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import chain, islice
from queue import Queue
from threading import Thread
from typing import Any, NamedTuple, Protocol

from pcacli.system import quotas

_MOST_THREADS = 8  # past this, threads wait for the one reader and only add memory
_THREAD_BYTES = 128 << 20  # a thread's blocks, with room for the rest
_keeps_to_one_core = False


class Task(Protocol):
    """Work under way."""

    def result(self) -> Any: ...


class Workers(NamedTuple):
    """Threads, processes or a cluster."""

    submit: Callable[[Any, Any], Task]  # takes a function and its argument
    ahead: int  # how many items may be under way, and so in memory

    def map[Given, Made](self, work: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
        pending: deque[Task] = deque()
        for item in items:
            pending.append(self.submit(work, item))
            if len(pending) >= self.ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def threaded[Given, Made](work: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
    """Map over threads. A lone item runs here, where BLAS may use every core."""
    items = iter(items)
    first = deque(islice(items, 2))
    are_several = len(first) > 1
    everything = chain(_drain(first), items)
    if _keeps_to_one_core or not are_several:
        yield from map(work, everything)
        return
    count = _thread_count()
    with single_blas_thread(), ThreadPoolExecutor(count) as executor:
        yield from Workers(executor.submit, ahead=count + 2).map(work, everything)


def threaded_live[Given, Made](work: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
    """Like `threaded`, but no result is kept waiting while the next item is slow to come."""
    count = _thread_count()
    tasks: Queue[Future[Made] | None] = Queue(count + 1)

    def feed() -> None:
        try:
            for item in items:
                tasks.put(executor.submit(work, item))
        except BaseException as error:
            failure: Future[Made] = Future()
            failure.set_exception(error)
            tasks.put(failure)
        tasks.put(None)

    with single_blas_thread(), ThreadPoolExecutor(count) as executor:
        Thread(target=feed, daemon=True).start()  # it may wait on its pipe for ever
        while task := tasks.get():
            yield task.result()


def _thread_count() -> int:
    return min(quotas.workers(_THREAD_BYTES), _MOST_THREADS)


def _drain[Given](items: deque[Given]) -> Iterator[Given]:
    """Give each item away, so that none stays in memory to the end."""
    while items:
        yield items.popleft()


def single_blas_thread() -> AbstractContextManager[Any]:
    return _thread_pools().limit(limits=1, user_api="blas")


def keep_to_one_core() -> None:
    """For a worker process whose siblings fill the other cores."""
    global _keeps_to_one_core
    _keeps_to_one_core = True
    single_blas_thread()


@cache
def _thread_pools() -> Any:
    import numpy  # noqa: F401 - the controller sees only the libraries that are loaded
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
