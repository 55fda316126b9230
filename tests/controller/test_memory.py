import asyncio
import gc
import weakref

import pytest

from wikichat.controller.memory import collecting_between_events


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def thresholds():
    """Python's usual ones. A command that another test ran in this process has raised them."""
    before, usual = gc.get_threshold(), (700, 10, 10)
    gc.set_threshold(*usual)
    yield usual
    gc.set_threshold(*before)


async def test_old_garbage_is_collected_only_once_the_handler_has_returned(thresholds):
    with collecting_between_events():
        for _ in range(2):
            cycle = Cycle()
            gc.collect()
            freed = asyncio.Event()
            weakref.finalize(cycle, freed.set)
            del cycle
            screen = [[] for _ in range(500_000)]
            assert not freed.is_set()
            await asyncio.wait_for(freed.wait(), 30)
            del screen
    assert gc.get_threshold() == thresholds
