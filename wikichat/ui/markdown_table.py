"""Tables whose columns fit their words, and which scroll sideways when they cannot."""

from collections.abc import Callable, Sequence

import flet as ft

from wikichat.model.blocks import Block
from wikichat.ui.markdown_styles import Voice
from wikichat.ui.theme import HAIRLINE

CELLS_AT_ONCE = 160
CELL_GAP = 16
WIDEST_WORD = 36
LETTER, WIDE_LETTER = 7.6, 8
"""Pixels for a letter of a sentence on average, and for one of a word that must not break."""
WORD_SLACK = 14
NARROWEST_SENTENCE = 120
WIDTH_STEP = 4
"""A smaller change to a column is not worth sending for each of its cells."""

_ALIGNS = {"right": ft.MainAxisAlignment.END, "center": ft.MainAxisAlignment.CENTER}
_HEAD_RULE = ft.Border.only(bottom=ft.BorderSide(1, ft.Colors.OUTLINE))
_ROW_RULE = ft.Border.only(bottom=ft.BorderSide(1, HAIRLINE))
_ABOVE_SCROLLBAR = ft.Margin.only(bottom=10)
_ROW_PADDING = ft.Padding.symmetric(vertical=7)


def column_widths(sizes: Sequence[tuple[int, int]], room: float) -> list[float]:
    """Each column gets its longest word, and what room is left goes to those with the most to say."""
    words = [min(word, WIDEST_WORD) * WIDE_LETTER + WORD_SLACK for word, _ in sizes]
    whole = [max(width, (cell + 1) * LETTER) for width, (_, cell) in zip(words, sizes, strict=True)]
    least = [max(word, min(cell, NARROWEST_SENTENCE)) for word, cell in zip(words, whole, strict=True)]
    spare = room - CELL_GAP * (len(sizes) - 1) - sum(least)
    share = min(max(spare, 0) / (sum(whole) - sum(least) or 1), 1)
    return [low + (high - low) * share for low, high in zip(least, whole, strict=True)]


class Table(ft.Row):
    def __init__(
        self, block: Block, room: float, draw_cell: Callable[[Block, Voice], ft.LayoutControl]
    ) -> None:
        self._grid = ft.Column(spacing=0, tight=True)
        super().__init__([self._grid])
        self._room = room
        self._draw_cell = draw_cell
        self._rows_at_once = self._limit = max(CELLS_AT_ONCE // len(block.sizes), 2)
        self._drawn: list[tuple[Sequence[Block], ft.Row, ft.Control]] = []
        self.show(block)

    def show(self, block: Block) -> None:
        """Rows that have not changed are kept, so a table can grow as a reply is written."""
        self._block = block
        widths = column_widths(block.sizes, self._room)
        known = dict(enumerate(self._drawn))
        self._drawn = [
            known[number]
            if number in known and known[number][0] == cells
            else self._row(cells, head=not number)
            for number, cells in enumerate(block.rows[: self._limit])
        ]
        for _, row, _ in self._drawn:
            for cell, width in zip(row.controls, widths, strict=True):
                cell.expand = round(width / WIDTH_STEP)
        self._grid.controls = [control for _, _, control in self._drawn]
        if left := len(block.rows) - len(self._drawn):
            self._grid.controls.append(
                ft.TextButton(f"Show more rows ({left:,} left)", on_click=self._show_more)
            )
        needed = sum(widths) + CELL_GAP * (len(widths) - 1)
        fits = needed <= self._room + 1
        self.scroll = None if fits else ft.ScrollMode.ALWAYS
        self._grid.expand, self._grid.width = (True, None) if fits else (None, needed)
        self._grid.margin = None if fits else _ABOVE_SCROLLBAR

    def _row(self, cells: Sequence[Block], *, head: bool) -> tuple[Sequence[Block], ft.Row, ft.Control]:
        weight = ft.FontWeight.W_600 if head else None
        row = ft.Row(
            [
                self._draw_cell(cell, Voice(15, weight=weight, align=_ALIGNS.get(cell.label)))
                for cell in cells
            ],
            spacing=CELL_GAP,
            vertical_alignment=ft.CrossAxisAlignment.START,
        )
        return cells, row, ft.Container(row, padding=_ROW_PADDING, border=_HEAD_RULE if head else _ROW_RULE)

    def _show_more(self) -> None:
        self._limit += self._rows_at_once
        self.show(self._block)
        self.update()
