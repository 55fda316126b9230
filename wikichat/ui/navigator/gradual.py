"""Controls made a few at a time, because a hundred at once would hold up the event loop."""

from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Generic, TypeVar

import flet as ft

from wikichat.controller.tasks import Tasks

K = TypeVar("K", bound=Hashable)
C = TypeVar("C", bound=ft.Control)

AT_ONCE = 24


class Gradual(Generic[K, C]):
    """`on_more` is called after each batch but the first."""

    def __init__(self, tasks: Tasks, draw: Callable[[K], C], on_more: Callable[[], None]) -> None:
        self._tasks = tasks
        self._draw = draw
        self._on_more = on_more
        self._wanted: list[K] = []
        self.drawn: dict[K, C] = {}

    def want(self, keys: Iterable[K]) -> None:
        """The most urgent first. What is already drawn is kept."""
        self._wanted = list(keys)
        self.drawn = {key: self.drawn[key] for key in self._wanted if key in self.drawn}
        # With nothing to keep there is nothing to flicker, so a large job can wait for a turn of its own.
        self._draw_batch(AT_ONCE if self.drawn or len(self._wanted) <= AT_ONCE else 0)

    def _draw_batch(self, size: int = AT_ONCE) -> None:
        for key in islice((key for key in self._wanted if key not in self.drawn), size):
            self.drawn[key] = self._draw(key)
        if len(self.drawn) < len(self._wanted):
            self._tasks.soon(self, 0, self._go_on)

    async def _go_on(self) -> None:
        self._draw_batch()
        self._on_more()
