"""Taking turns, between the threads of one process and between processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wikichat.model.errors import WikichatError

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

    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout=wait, poll_interval=POLL_SECONDS)
    except filelock.Timeout:
        raise BusyError("Another wikichat is busy with these files.", "Try again in a moment.") from None
    try:
        yield
    finally:
        lock.release()
