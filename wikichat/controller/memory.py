"""Keeping the running app small, and its garbage collection out of the user's way."""

import asyncio
import contextlib
import gc
import os
import sys
from collections.abc import Iterator

M_ARENA_MAX = -8
NEVER = 2**31 - 1
COLLECTION_DELAY_SECONDS = 0.05


def share_one_heap() -> None:
    """glibc gives each thread a heap, and each keeps its largest chat. Python's threads take turns anyway."""
    if sys.platform == "linux" and "CS_GNU_LIBC_VERSION" in os.confstr_names:
        import ctypes

        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


@contextlib.contextmanager
def collecting_between_events() -> Iterator[None]:
    """A full collection falls due while a screen is being built. This lets the screen go out first."""
    loop = asyncio.get_running_loop()
    young, middle, full = gc.get_threshold()
    planned = False

    def when_due(phase: str, details: dict[str, int]) -> None:
        nonlocal planned
        was_planned, planned = planned, gc.get_count()[2] > full
        if planned and not was_planned:
            loop.call_soon_threadsafe(lambda: loop.call_later(COLLECTION_DELAY_SECONDS, gc.collect))

    gc.set_threshold(young, middle, NEVER)
    gc.callbacks.append(when_due)
    try:
        yield
    finally:
        gc.callbacks.remove(when_due)
        gc.set_threshold(young, middle, full)
