"""A Dask cluster as the executor of a search. Dask is an extra, and only this module imports it."""

import re
import time
import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import numpy as np

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.models.kernels.arrays import Shape, Units
from learnmap.pipelines.version import __version__

SECONDS_TO_CONNECT = 3
SECONDS_WITHOUT_WORKERS = 30
SECONDS_BETWEEN_CHECKS = 1
ADDRESS = r"(tcp|tls)://([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}"
LOST = "The connection to the Dask scheduler at {} was lost. Check that it is running, and fit again."


class RemoteError(LearnmapError):
    @property
    def on_screen(self) -> str:
        """A dashboard's visitor can mend nothing, and is not told where the scheduler is."""
        return "The machines that fit the models cannot be used now. Tell whoever runs this dashboard."


class Remote(Executor):
    """This executor sends each array of the data once, and after that only its key."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._arrays: dict[int, Any] = {}
        self._records: dict[int, tuple[Shape | Units, Any]] = {}
        self._checked = self._staffed = time.monotonic()
        self._threads: dict[str, int] = client.nthreads()  # of each worker
        self._given: list[tuple[Future[Any], str]] = []

    @property
    def threads(self) -> int:
        return sum(self._threads.values())

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        """Send a call to the least busy worker.

        Dask would choose the one that has the data, and leave the rest idle.
        """
        self._given = [entry for entry in self._given if not entry[0].done()]
        load = Counter(worker for _, worker in self._given)
        worker = min(self._threads, key=lambda one: (load[one] + 1) / self._threads[one])
        future = self._executor.submit(
            function, *map(self._by_key, arguments), workers=[worker], allow_other_workers=True, **named
        )
        self._given.append((future, worker))
        return future

    def _by_key(self, value: Any) -> Any:
        if isinstance(value, Shape | Units):
            if id(value) not in self._records:
                built = self._client.submit(type(value), *map(self._by_key, value), pure=False)
                self._records[id(value)] = value, built
            return self._records[id(value)][1]
        if not isinstance(value, np.ndarray):
            return value
        if id(value) not in self._arrays:
            # As a task, which the scheduler can run again. Scattered data would die with its worker.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._arrays[id(value)] = self._client.submit(np.array, value.copy(), pure=False)
            weakref.finalize(value, self._arrays.pop, id(value), None)
        return self._arrays[id(value)]

    def check(self) -> None:
        """Raise an error if no worker is left, since Dask itself would wait for ever."""
        if (now := time.monotonic()) - self._checked < SECONDS_BETWEEN_CHECKS:
            return
        self._checked = now
        if self._client.status != "running":
            raise RemoteError(LOST.format(self._address))
        if threads := self._client.nthreads():
            self._threads, self._staffed = threads, now
        elif now - self._staffed > SECONDS_WITHOUT_WORKERS:
            raise RemoteError(
                f"The Dask scheduler at {self._address} has lost all its workers. Start some, and fit again."
            )

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leaving makes the scheduler and its workers forget the data."""
        self._client.close()
        self._arrays.clear()
        self._records.clear()


@contextmanager
def connected(address: str) -> Iterator[Remote]:
    if not isinstance(address, str) or not re.fullmatch(ADDRESS, address):
        raise RemoteError(
            f"“{address}” is not the address of a Dask scheduler, such as tcp://host:8786. "
            "A number of clusters goes in `clusters` (--clusters)."
        )
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise RemoteError(
            "Fitting on several machines needs Dask. Install it with: pip install distributed"
        ) from error
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, OverflowError, TypeError) as error:
        raise RemoteError(
            f"No Dask scheduler answered at {address}. Check the address, that `dask scheduler` is "
            "running there and, for tls://, the certificates in Dask's settings."
        ) from error
    try:
        with Remote(client, address) as remote:
            if not remote.threads:
                raise RemoteError(f"The Dask scheduler has no workers. Run: dask worker {address}")
            _check_machines(client, address)
            yield remote
    except KilledWorker as error:
        raise RemoteError(
            f"Several workers of {address} died on the same piece of work. Give them more memory."
        ) from error
    except (OSError, CancelledError) as error:
        raise RemoteError(LOST.format(address)) from error


def _check_machines(client: Any, address: str) -> None:
    """Another version might give another answer."""
    theirs = client.run(resolve_name, "learnmap:__version__", on_error="return")
    try:
        theirs[address] = client.run_on_scheduler(resolve_name, "learnmap:__version__")
    except (ImportError, AttributeError):
        theirs[address] = None
    if others := [machine for machine, found in theirs.items() if found != __version__]:
        raise RemoteError(
            f"{others[0]} does not have learnmap {__version__}. Install that version on every machine."
        )
