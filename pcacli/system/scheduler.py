"""A Dask cluster's workers. A cluster that goes away is an error, never a wait without end."""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from pcacli.errors import PcaError
from pcacli.system.threads import Workers

_WAIT_SECONDS = 5
_WORKER_WAIT_SECONDS = 30
_TASKS_FOR_EACH_THREAD = 2


@contextmanager
def connect(address: str) -> Iterator[Workers]:
    """The scheduler's workers, for as long as the block lasts."""
    try:
        from distributed import Client
    except ImportError as error:
        hint = "install pcacli with its dask extra: pip install '.[dask]'"
        raise PcaError("--cluster needs Dask", hint) from error
    for library in ("distributed", "distributed.client"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        hint = "start one with `dask scheduler --host 127.0.0.1`, and give the address that it prints"
        raise PcaError(f"no Dask scheduler answers at {address}", hint) from error
    try:
        cluster = _Cluster(client, address)
        with cluster.watched():
            cluster.require_workers()
            threads = sum(client.nthreads().values())
        yield Workers(cluster.submit, _TASKS_FOR_EACH_THREAD * threads)
    finally:
        with suppress(Exception):  # there may be nobody left to take leave of
            client.close()


@dataclass(frozen=True)
class _Cluster:
    client: Any
    address: str

    def submit(self, work: Callable[[Any], Any], item: Any) -> _Task:
        with self.watched(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a wide model, which a user cannot help
            return _Task(self, self.client.submit(work, item, pure=False))

    def require_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError as error:
            hint = f"start some with `dask worker {self.address}`"
            raise PcaError(f"the cluster at {self.address} has no workers", hint) from error

    @contextmanager
    def watched(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            hint = "give the workers more memory"
            raise PcaError("a task killed every worker that tried it", hint) from error
        except Exception as error:  # Dask reports a lost scheduler in many ways
            if self.client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            message = f"the Dask scheduler at {self.address} has stopped"
            raise PcaError(message, "start it again, and repeat the command") from error


@dataclass(frozen=True)
class _Task:
    cluster: _Cluster
    future: Any

    def result(self) -> Any:
        with self.cluster.watched():
            while not self.future.done():
                try:
                    return self.future.result(timeout=_WAIT_SECONDS)
                except TimeoutError:
                    self.cluster.require_workers()
            return self.future.result()
