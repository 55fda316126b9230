"""The rows and sections that Settings and the welcome screen are laid out with."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import flet as ft

from wikichat.ui.theme import QUIET
from wikichat.ui.widgets import Handler, one_line, quiet, section_label

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

FORM_WIDTH = 640
INSET = 12
"""Rows are wider than the text by this much on each side, which their highlight fills."""


def form(width: float, *parts: ft.Control, spacing: int = 0, limit: int = FORM_WIDTH) -> ft.Control:
    """A centred column that scrolls."""
    side = max(16, (width - limit) / 2) - INSET
    padded = ft.Container(stack(*parts, spacing=spacing), padding=ft.Padding(side, 20, side, 40))
    return ft.Column([padded], scroll=ft.ScrollMode.AUTO, expand=True)


def list_height(shell: Shell) -> float:
    """For a list in a dialog, which keeps its size as it is filtered. A phone's sheet has more room."""
    return (shell.page.height or 600) * 0.6 if shell.compact else 360


def stack(*parts: ft.Control, spacing: int = 0) -> ft.Column:
    return ft.Column(
        list(parts), spacing=spacing, tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH
    )


def inset(content: ft.Control, vertical: int = 6) -> ft.Container:
    return ft.Container(content, padding=ft.Padding.symmetric(horizontal=INSET, vertical=vertical))


def section(title: str, *parts: ft.Control) -> ft.Control:
    return ft.Container(stack(inset(section_label(title)), *parts), padding=ft.Padding.only(bottom=28))


def buttons(*each: ft.Control) -> ft.Control:
    return inset(ft.Row(list(each), wrap=True, spacing=8, run_spacing=8), 8)


def choices(
    shell: Shell, labels: Mapping[str, str], current: str, on_pick: Callable[[str], object]
) -> ft.Control:
    """One of a few values, by label."""
    segments = [ft.Segment(value, label=ft.Text(label, size=14)) for value, label in labels.items()]
    button = ft.SegmentedButton(segments, selected=[current], show_selected_icon=False)
    button.on_change = shell.on(lambda: on_pick(button.selected[0]))
    return ft.Row([button])


def row(
    icon: ft.IconData,
    title: str,
    detail: str = "",
    on_click: Handler | None = None,
    trailing: ft.Control | None = None,
    *,
    color: ft.ColorValue = QUIET,
    chevron: bool = True,
) -> ft.ListTile:
    onward = ft.Icon(ft.Icons.CHEVRON_RIGHT, size=20, color=QUIET) if on_click and chevron else None
    return ft.ListTile(
        one_line(title, 16),
        subtitle=quiet(detail, 14) if detail else None,
        leading=ft.Icon(icon, size=22, color=color),
        trailing=trailing or onward,
        on_click=on_click,
        content_padding=ft.Padding(INSET, 0, 0 if trailing else INSET, 0),
        shape=ft.RoundedRectangleBorder(radius=10),
        min_height=60 if detail else 48,
    )
