"""The lines that the wiki's lists are made of."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import flet as ft

from wikichat.ui.theme import INK, QUIET
from wikichat.ui.widgets import Handler, Region, one_line, quiet, section_label

T = TypeVar("T")

ROWS_AT_ONCE = 60
INSET = 10


def row(
    icon: ft.IconData,
    title: str,
    on_click: Handler | None,
    *trailing: ft.Control,
    detail: str | ft.Control = "",
    compact: bool = True,
) -> ft.Container:
    lines: list[ft.Control] = [one_line(title, 16 if compact else 14, color=INK if on_click else QUIET)]
    if detail:
        lines.append(one_line(detail, 13, color=QUIET) if isinstance(detail, str) else detail)
    words = ft.Column(lines, spacing=1, tight=True, expand=True)
    strut = ft.Container(ft.Icon(icon, size=18, color=QUIET), height=40 if compact else 28)
    return ft.Container(
        ft.Row([strut, words, *trailing], spacing=10),
        padding=ft.Padding.symmetric(horizontal=INSET, vertical=7 if detail else 4),
        border_radius=9,
        ink=on_click is not None,
        on_click=on_click,
    )


def label(text: str) -> ft.Control:
    return ft.Container(section_label(text), padding=ft.Padding(INSET, 22, INSET, 6))


def note(text: str) -> ft.Control:
    return ft.Container(quiet(text, 14), padding=ft.Padding(INSET, 4, INSET, 4))


def some(items: Sequence[T], draw: Callable[[T], ft.Control], first: int = ROWS_AT_ONCE) -> ft.Control:
    """The first rows, and a button for more: a list of thousands would take seconds to send."""
    column = ft.Column(spacing=0, tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
    region = Region(column)

    def extend(start: int, end: int) -> None:
        column.controls[start:] = map(draw, items[start:end])
        if left := len(items[end:]):
            more = f"Show {left:,} more" if left <= ROWS_AT_ONCE else f"Show more ({left:,} left)"
            button = ft.TextButton(more, on_click=lambda: extend(end, end + ROWS_AT_ONCE), height=48)
            column.controls.append(ft.Row([button]))
        region.refresh()

    extend(0, first)
    return region


def scrolling(controls: list[ft.Control], side: float, top: float = 0) -> ft.Column:
    """A column with margins at the sides, whose scroll bar stays at the screen's edge."""
    stretch = ft.CrossAxisAlignment.STRETCH
    inner = ft.Column(
        controls, spacing=0, horizontal_alignment=stretch, margin=ft.Margin(side, top, side, 48)
    )
    return ft.Column([inner], scroll=ft.ScrollMode.AUTO, expand=True, horizontal_alignment=stretch)
