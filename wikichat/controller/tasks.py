"""Work that goes on in the background, and whose failures the user must still hear of."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from wikichat.controller.signal import Signal
from wikichat.model.errors import CancelledError, WikichatError

log = logging.getLogger(__name__)

LAST_CALL_SECONDS = 1.0


def describe(error: Exception) -> str:
    """Any failure, in words for the user."""
    if isinstance(error, WikichatError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    log.error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error})."


class Tasks:
    def __init__(self) -> None:
        self.failed: Signal[[str]] = Signal()
        self._running: set[asyncio.Task[None]] = set()
        self._waiting: dict[
            object, tuple[asyncio.TimerHandle, Callable[[], Coroutine[Any, Any, object]]]
        ] = {}

    def start(self, work: Awaitable[object]) -> asyncio.Task[None]:
        task = asyncio.create_task(self._reporting(work))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    def soon(self, key: object, seconds: float, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        """Run `work` shortly, once, however often it is asked for under `key` meanwhile."""
        waiting = self._waiting.get(key)
        timer = (
            waiting[0] if waiting else asyncio.get_running_loop().call_later(seconds, self._run_waiting, key)
        )
        self._waiting[key] = timer, work

    def hurry(self) -> None:
        """Start all that is waiting, because the app may be about to end."""
        for key in list(self._waiting):
            self._run_waiting(key)

    async def settle(self, seconds: float | None = None) -> None:
        """Wait until nothing is waiting or running, or for `seconds` at most."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._waiting or self._running:
                    self.hurry()
                    await asyncio.wait(self._running)

    async def stop(self) -> None:
        """Give the last saves a moment, and cancel the rest."""
        await self.settle(LAST_CALL_SECONDS)
        for task in self._running:
            task.cancel()

    def _run_waiting(self, key: object) -> None:
        timer, work = self._waiting.pop(key)
        timer.cancel()
        self.start(work())

    async def _reporting(self, work: Awaitable[object]) -> None:
        try:
            await work
        except CancelledError:
            pass
        except Exception as error:
            self.failed.emit(describe(error))
