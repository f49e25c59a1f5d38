"""One way to get an executor: this process, a pool of local processes, or a Dask cluster.

The pool starts fresh interpreters that import this module alone. Unlike `multiprocessing` it neither forks, which
hangs Polars, nor imports the caller's script, so scripts and notebooks need no `__main__` guard.
"""

import os
import pickle
import queue
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar, cast

from rashomon.errors import InputError, RashomonError

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class Workers(Executor):
    """An executor that runs `count` tasks at a time. Leaving its `with` block abandons every unfinished task.

    This base class runs each task in this process, as it is submitted.
    """

    count = 1

    def __enter__(self) -> Self:
        return self

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def start_workers(count: int | None = None, scheduler: str | None = None) -> Workers:
    """Return workers for a `with` block: those of the Dask `scheduler`, or else `count` local ones.

    The default is one for each core; 1 means this process. A task must be a function that can be imported by name.
    """
    if scheduler is not None:
        return _Cluster(scheduler)
    count = cores() if count is None else count
    if count < 1:
        raise InputError(f"The number of workers must be at least 1, not {count}.")
    return _Pool(count) if count > 1 else Workers()


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Pool(Workers):
    """Local processes, each of which takes tasks on its stdin and answers on its stdout."""

    def __init__(self, count: int) -> None:
        self.count = count
        command = [sys.executable, "-P", "-m", __name__]
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        # In sessions of their own they do not hear Ctrl-C. This process does, and ends them.
        self._processes = [
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
            )
            for _ in range(count)
        ]
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(count)

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._run, pickle.dumps((function, args, kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            with suppress(BrokenPipeError), process:  # closes its pipes and waits for it
                pass

    def _run(self, task: bytes) -> Any:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            pickle.dump(task, process.stdin)
            process.stdin.flush()
            failed, outcome = pickle.loads(pickle.load(process.stdout))
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise RashomonError(
                f"A worker process ended with status {process.wait()}. If memory ran out, use fewer workers."
            ) from None
        finally:
            self._idle.put(process)
        if failed:
            raise outcome
        return outcome


class _Cluster(Workers):
    """The workers of a Dask scheduler, which reruns the tasks of any that die."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("A scheduler needs Dask. Install it with: pip install 'rashomon[cluster]'") from None
        try:
            client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._client = cast(Any, client)
        self.count = sum(self._client.nthreads().values())
        if not self.count:
            self._client.close()
            raise InputError(f"The Dask scheduler at {address} has no workers. Start some: dask worker {address}")
        self._executor: Executor = self._client.get_executor(pure=False)

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._executor.submit(function, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _serve() -> None:
    """Run tasks until the parent closes the pipe or dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a task prints must not mix with the answers
    with suppress(EOFError, BrokenPipeError), answers:
        while True:
            pickle.dump(_answer(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def _answer(task: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(task)
        return pickle.dumps((False, function(*args, **kwargs)))
    except Exception as error:
        if not isinstance(error, RashomonError):
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return pickle.dumps((True, error))


if __name__ == "__main__":
    _serve()
