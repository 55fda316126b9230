"""A page's text on screen, a stretch at a time, so that a book opens as fast as a note."""

from collections.abc import Callable, Sequence

import flet as ft

from wikichat.model.blocks import Block, block_at
from wikichat.ui.widgets import Region
from wikichat.ui.wiki.anchored import AnchoredView

STRETCH = 16_000
"""In characters."""
BLOCK_COST = 150
CELL_COST = 40
BLOCKS_ABOVE = 3


class Prose:
    def __init__(
        self, blocks: Sequence[Block], on_link: Callable[[str], object], width: float, line: int | None = None
    ) -> None:
        """With `line`, that place is marked, and `key` is what to scroll to."""
        self._blocks = blocks
        self._start, self._end = self._stretch_around(block_at(blocks, line or 0))
        self._view = AnchoredView(blocks[self._start : self._end], on_link, width)
        self.key = self._view.mark(line) if line else None
        self._earlier = ft.TextButton("Read from the beginning", on_click=self._from_the_top, height=48)
        self._later = ft.TextButton("Read on", on_click=self.extend, height=48)
        parts: list[ft.Control] = [self._earlier, self._view, self._later]
        self.control = Region(
            ft.Column(parts, tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
        )
        self._show_ends()

    def show(self, blocks: Sequence[Block]) -> None:
        """A newer text of the same page. The reader keeps their place."""
        self._blocks = blocks
        self._start = self._start if self._start < len(blocks) else 0
        self._end = max(self._end, self._stretch_from(self._start))
        self._draw()

    def anchor(self, line: int, last_line: int, room_above: float) -> ft.ScrollKey | None:
        """Bring in the stretch that holds a line, and give the key to scroll to."""
        if not self._blocks:
            return None
        wanted = block_at(self._blocks, line)
        if not self._start <= wanted < self._end:
            self._start, self._end = self._stretch_around(wanted)
            self._draw()
        end_line = next((block.line for block in self._blocks[wanted + 1 :]), last_line + 1)
        return self._view.anchor(line, end_line, room_above)

    def extend(self) -> None:
        if self._end < len(self._blocks):
            self._end = self._stretch_from(self._end)
            self._draw()

    def _from_the_top(self) -> None:
        self._start, self._end = self._stretch_around(0)
        self._draw()

    def _draw(self) -> None:
        self._view.show(self._blocks[self._start : self._end])
        self._show_ends()

    def _show_ends(self) -> None:
        self._earlier.visible, self._later.visible = self._start > 0, self._end < len(self._blocks)
        self.control.refresh()

    def _stretch_around(self, wanted: int) -> tuple[int, int]:
        start = 0 if wanted < self._stretch_from(0) else max(0, wanted - BLOCKS_ABOVE)
        return start, self._stretch_from(wanted)

    def _stretch_from(self, start: int) -> int:
        end, room = start, STRETCH
        while end < len(self._blocks) and room > 0:
            room -= _cost(self._blocks[end])
            end += 1
        return end


def _cost(block: Block) -> int:
    return (
        BLOCK_COST + len(block.text) + sum(map(_cost, block.children)) + CELL_COST * sum(map(len, block.rows))
    )
