"""Keeping the running app small."""

import os
import sys

M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap, and each keeps its largest chat. Python's threads take turns anyway."""
    if sys.platform == "linux" and "CS_GNU_LIBC_VERSION" in os.confstr_names:
        import ctypes

        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
