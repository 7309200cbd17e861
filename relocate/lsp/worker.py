"""The one thread that reads and plans, so that the server goes on listening."""

import asyncio
import gc
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")

# The collector is off, as it would slow each plan. It runs between jobs, once this many objects are new.
_OBJECTS_BEFORE_COLLECTING = 100_000


class _Abandoned(BaseException):
    """Nobody waits for the job any more."""


class Worker:
    """Runs jobs in the order in which they are given."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._is_abandoned = threading.Event()
        self._is_closed = False

    def checkpoint(self) -> None:
        """For a job to call often."""
        if self._is_closed or self._is_abandoned.is_set():
            raise _Abandoned

    def run(self, job: Callable[[], Result], is_interruptible: bool = False) -> "asyncio.Future[Result]":
        """Cancelling the future drops a job that waits, and stops one that `is_interruptible`."""
        is_abandoned = threading.Event()

        def start() -> Result:
            self._is_abandoned = is_abandoned
            return job()

        future = asyncio.wrap_future(self._thread.submit(start))
        if is_interruptible:
            future.add_done_callback(lambda _: is_abandoned.set())
        return future

    async def run_until(self, interruption: threading.Event, job: Callable[[], Result]) -> Result | None:
        """None if the event stops the job. Unlike cancelling, this loses no result that was just ready."""

        def start() -> Result | None:
            self._is_abandoned = interruption
            with suppress(_Abandoned):
                return job()
            return None

        return await asyncio.wrap_future(self._thread.submit(start))

    def collect_garbage(self) -> None:
        if gc.get_count()[0] > _OBJECTS_BEFORE_COLLECTING and not self._is_closed:
            self._thread.submit(gc.collect)

    def close(self) -> None:
        self._is_closed = True
        self._thread.shutdown(cancel_futures=True)
