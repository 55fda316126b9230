"""Taking turns, between the threads of one process and between processes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from wikichat.model.errors import WikichatError
from wikichat.store.files import writing

WAIT_SECONDS = 60.0
POLL_SECONDS = 0.003


class BusyError(WikichatError):
    """Someone else held the lock for as long as we would wait."""


@contextmanager
def locked(path: Path, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Hold the lock file `path`, which belongs in the device's folder. Not reentrant.

    The system releases the lock when its holder dies, so none is ever stale.
    """
    import filelock

    lock = filelock.FileLock(path, thread_local=False)
    with writing(f"use {path.parent}"):
        try:
            lock.acquire(timeout=wait, poll_interval=POLL_SECONDS)
        except filelock.Timeout:
            raise BusyError("Another wikichat is busy with these files.", "Try again in a moment.") from None
    try:
        yield
    finally:
        lock.release()


class ReentrantLock:
    """`locked`, for a holder whose steps may each ask for it again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = threading.RLock()
        self._holds: list[ExitStack] = []

    def __enter__(self) -> None:
        with ExitStack() as hold:
            hold.enter_context(self._thread)
            if not self._holds:
                hold.enter_context(locked(self._path))
            self._holds.append(hold.pop_all())

    def __exit__(self, *exception: object) -> None:
        self._holds.pop().close()
