"""Sharing tasks out on a Dask cluster. Each of its threads drives one worker process, as a local one does."""

import logging
import sys
import uuid
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import closing
from threading import Event
from typing import Any, no_type_check

from distributed import Client, KilledWorker, Reschedule, SchedulerPlugin, WorkerPlugin, get_worker
from distributed.client import ClosedClientError
from distributed.comm.addressing import get_address_host_port
from distributed.security import Security
from distributed.utils import silence_logging_cmgr

from cocoset.errors import JobError, UserError
from cocoset.workers.crew import Crew
from cocoset.workers.limits import usable_memory
from cocoset.workers.process import Cancelled
from cocoset.workers.tasks import Failure, Recipe, Results, Task
from cocoset.workers.window import as_finished

_TASKS_IN_FLIGHT = 2000


class ClusterPool:
    def __init__(self, recipe: Recipe, address: str) -> None:
        self._address, self._name = address, f"cluttergen-{uuid.uuid4().hex}"
        self._client = _connect(address)
        try:
            self._client.register_plugin(_Dismisser(self._client.id, self._name), self._name)
            self._client.register_plugin(_CrewHolder(recipe), self._name)
        except ImportError as error:
            self.close()
            raise UserError(
                f"--scheduler {address}: {error}. Start the scheduler and its workers with ./run dask."
            ) from None
        if not self._client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)

    def run(self, tasks: Iterable[Task], default_limit: int | None = None) -> Results:
        def submit(task: Task) -> Any:
            # Dask would search a bare tuple for work of its own, and rebuild the dataclasses in it.
            return self._client.submit(_Call(self._name, task), key=f"cluttergen-{uuid.uuid4().hex}")

        def drop(futures: list[Any]) -> None:
            for future in futures:
                future.release()

        try:
            with closing(as_finished(submit, tasks, _TASKS_IN_FLIGHT, drop)) as finished:
                for task, future in finished:
                    yield task, _result(future)
        except (CancelledError, ClosedClientError):
            raise JobError(f"The scheduler at {self._address} was lost. Repeat the command.") from None

    def close(self) -> None:
        # After losing its scheduler, Dask logs a traceback for the reconnection that this ends.
        with silence_logging_cmgr(logging.CRITICAL):
            self._client.close()


@no_type_check
def _connect(address: str) -> Client:
    try:
        # A client that fails on these prints a traceback when it is collected.
        get_address_host_port(address, strict=False)
        if (
            address.startswith(("tls:", "wss:"))
            and not Security().get_connection_args("client")["ssl_context"]
        ):
            raise UserError(f"--scheduler {address}: set distributed.comm.tls in Dask's configuration.")
        return Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(
            f"--scheduler {address}: {error}. Give a running Dask scheduler, as in tcp://host:8786."
        ) from None


def _result(future: Any) -> Any:
    try:
        return future.result()
    except KilledWorker:
        return Failure("Every Dask worker that took it was lost.")
    finally:
        # Or Dask would do the task again if the worker that holds its result were lost.
        future.release()


class _CrewHolder(WorkerPlugin):
    """Dask gives one to every worker, also to those that join later."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe

    def setup(self, worker: Any) -> None:
        memory = worker.memory_manager.memory_limit or usable_memory()
        self._crew, self._cancel = Crew(self._recipe, 1, memory // worker.state.nthreads), Event()

    def perform(self, task: Task) -> Any:
        try:
            return self._crew.perform(task, self._cancel)
        except Cancelled:
            # This worker is leaving, and another can take the task.
            raise Reschedule from None

    def teardown(self, worker: Any) -> None:
        self._cancel.set()
        self._crew.close()


class _Dismisser(SchedulerPlugin):
    """Ends a run's processes when its client goes, even one that was killed."""

    def __init__(self, client: str, name: str) -> None:
        self._client, self._name = client, name

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._name)
            scheduler.loop.add_callback(scheduler.remove_plugin, self._name)


class _Call:
    def __init__(self, name: str, task: Task) -> None:
        self._name, self._task = name, task

    def __call__(self) -> Any:
        holder = get_worker().plugins[self._name]
        assert isinstance(holder, _CrewHolder)
        return holder.perform(self._task)
