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

_ALIGNS = {"right": ft.MainAxisAlignment.END, "center": ft.MainAxisAlignment.CENTER}
_HEAD_RULE = ft.Border.only(bottom=ft.BorderSide(1, ft.Colors.OUTLINE))
_ROW_RULE = ft.Border.only(bottom=ft.BorderSide(1, HAIRLINE))
_ROW_PADDING = ft.Padding.symmetric(vertical=7)


def column_widths(sizes: Sequence[tuple[int, int]], room: float) -> list[float]:
    """Each column gets its longest word, and what room is left goes to those with the most to say."""
    words = [min(word, WIDEST_WORD) * WIDE_LETTER + WORD_SLACK for word, _ in sizes]
    whole = [max(width, (cell + 1) * LETTER) for width, (_, cell) in zip(words, sizes, strict=True)]
    least = [max(word, min(cell, NARROWEST_SENTENCE)) for word, cell in zip(words, whole, strict=True)]
    spare = room - CELL_GAP * (len(sizes) - 1) - sum(least)
    share = min(max(spare, 0) / (sum(whole) - sum(least) or 1), 1)
    return [low + (high - low) * share for low, high in zip(least, whole, strict=True)]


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
