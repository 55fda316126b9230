"""Tables whose columns fit their words, and which scroll sideways when they cannot."""

from collections.abc import Callable, Sequence

import flet as ft

from wikichat.model.blocks import Block
from wikichat.ui.markdown_styles import Voice
from wikichat.ui.theme import HAIRLINE

CELLS_AT_ONCE = 160
LETTER_WIDTH = 8.2
CELL_GAP = 18
WIDEST_WORD = 36
COMFORTABLE_LETTERS = 18
"""A column of sentences scrolls sooner than be narrower than this."""

_ALIGNS = {"right": ft.MainAxisAlignment.END, "center": ft.MainAxisAlignment.CENTER}
_HEAD_RULE = ft.Border.only(bottom=ft.BorderSide(1, ft.Colors.OUTLINE))
_ROW_RULE = ft.Border.only(bottom=ft.BorderSide(1, HAIRLINE))
_ROW_PADDING = ft.Padding.symmetric(vertical=7)


def column_widths(sizes: Sequence[tuple[int, int]], room: float) -> list[float]:
    """Each column gets its longest word, and what room is left goes to those with the most to say."""
    least = [max(min(word, WIDEST_WORD), min(cell, COMFORTABLE_LETTERS)) + 1 for word, cell in sizes]
    wishes = [max(cell + 1 - letters, 0) for (_, cell), letters in zip(sizes, least, strict=True)]
    spare = (room - CELL_GAP * (len(sizes) - 1)) / LETTER_WIDTH - sum(least)
    if spare < 0:
        words = [min(word, WIDEST_WORD) + 1 for word, _ in sizes]
        slack = sum(least) - sum(words)
        if -spare <= slack / 3:  # A little tighter is better than a scroll of a few pixels.
            return [LETTER_WIDTH * (a + spare * (a - b) / slack) for a, b in zip(least, words, strict=True)]
    share = min(max(spare, 0) / (sum(wishes) or 1), 1)
    return [LETTER_WIDTH * (letters + wish * share) for letters, wish in zip(least, wishes, strict=True)]


def table(block: Block, room: float, draw_cell: Callable[[Block, Voice], ft.LayoutControl]) -> ft.Control:
    widths = column_widths(block.sizes, room)
    needed = sum(widths) + CELL_GAP * (len(widths) - 1)
    rows_at_once = max(CELLS_AT_ONCE // len(widths), 2)
    grid = ft.Column(spacing=0, tight=True)
    shown = 0

    def row(cells: Sequence[Block], head: bool) -> ft.Control:
        drawn: list[ft.Control] = []
        for cell, width in zip(cells, widths, strict=True):
            voice = Voice(15, weight=ft.FontWeight.W_600 if head else None, align=_ALIGNS.get(cell.label))
            drawn.append(control := draw_cell(cell, voice))
            control.expand = round(width)
        content = ft.Row(drawn, spacing=CELL_GAP, vertical_alignment=ft.CrossAxisAlignment.START)
        return ft.Container(content, padding=_ROW_PADDING, border=_HEAD_RULE if head else _ROW_RULE)

    def add_rows() -> None:
        nonlocal shown
        del grid.controls[shown:]
        batch = block.rows[shown : shown + rows_at_once]
        grid.controls += [row(cells, head=number == 0) for number, cells in enumerate(batch, shown)]
        shown += len(batch)
        if left := len(block.rows) - shown:
            grid.controls.append(ft.TextButton(f"Show more rows ({left:,} left)", on_click=show_more))

    def show_more() -> None:
        add_rows()
        grid.update()

    add_rows()
    if needed <= room + 1:
        return grid
    padded = ft.Container(grid, width=needed, padding=ft.Padding.only(bottom=10))
    return ft.Row([padded], scroll=ft.ScrollMode.ALWAYS)
