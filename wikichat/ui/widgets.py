"""The small parts that every screen is made of."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any

import flet as ft

from wikichat.controller.wording import without_marks
from wikichat.ui.fonts import FALLBACKS, TEXT, TITLE
from wikichat.ui.theme import ACCENT, COLUMN_WIDTH, HAIRLINE, INK, NARROW, QUIET, TINT

DOUBLE_TAP_SECONDS = 0.5
LEAD_PER_LINE = 18
"""The most letters before a snippet's first match, for each line that it has."""

Handler = Callable[[], Any]
"""What Flet calls on an event. `Shell.on` makes one that reports its failures."""


class Region(ft.Container):
    """A part of the screen that is sent only when it is refreshed itself, not with what is around it."""

    def init(self) -> None:
        super().init()  # type: ignore[no-untyped-call]
        self.mounted = False
        self.when_shown: Callable[[], object] | None = None

    def is_isolated(self) -> bool:
        return True

    def did_mount(self) -> None:
        self.mounted = True
        if self.when_shown:
            self.when_shown()

    def will_unmount(self) -> None:
        self.mounted = False

    def refresh(self, *parts: ft.Control) -> None:
        """Send the changes of the region, or only of some controls in it. Off screen, they wait."""
        if self.mounted:
            self.page.update(*parts or (self,))

    def show(self, content: ft.Control | None) -> None:
        self.content = content
        self.refresh()


def icon_button(
    icon: ft.IconData,
    name: str,
    on_click: Handler,
    *,
    box: int = 48,
    color: ft.ColorValue = QUIET,
    icon_size: int | None = None,
) -> ft.IconButton:
    """`name` is both the tooltip and what a screen reader says."""
    return ft.IconButton(
        ft.Icon(icon, semantics_label=name, size=icon_size or (21 if box >= 36 else 17), color=color),
        tooltip=name,
        on_click=on_click,
        width=box,
        height=box,
        padding=0,
    )


def quiet(text: str, size: int = 13, **options: Any) -> ft.Text:
    return ft.Text(text, size=size, color=QUIET, **options)


def one_line(text: str, size: int = 15, **options: Any) -> ft.Text:
    return ft.Text(text, size=size, max_lines=1, overflow=ft.TextOverflow.ELLIPSIS, **options)


def highlighted(text: str, spans: Sequence[tuple[int, int]], *, lines: int) -> ft.Text:
    """A snippet, without its markup, and with the parts that matched a search marked."""
    mark = ft.TextStyle(color=INK, weight=ft.FontWeight.W_600, bgcolor=ft.Colors.TERTIARY_CONTAINER)
    edges = [0, *chain.from_iterable(spans), len(text)]
    runs = [without_marks(text[start:end]) for start, end in pairwise(edges)]
    if spans and len(runs[0]) > (lead := lines * LEAD_PER_LINE):
        runs[0] = "…" + runs[0][-lead:].split(" ", 1)[-1]
    parts = [ft.TextSpan(run, mark if n % 2 else None) for n, run in enumerate(runs)]
    return quiet("", spans=parts, max_lines=lines, overflow=ft.TextOverflow.ELLIPSIS)


def heading(text: str, size: int = 18) -> ft.Text:
    return one_line(text, size, font_family=TITLE, font_family_fallback=[TEXT, *FALLBACKS], color=INK)


def section_label(text: str) -> ft.Text:
    style = ft.TextStyle(letter_spacing=0.8, weight=ft.FontWeight.W_600)
    return one_line(text.upper(), 12, color=QUIET, style=style, semantics_label=text)


def hairline() -> ft.Divider:
    return ft.Divider(height=1, thickness=1, color=HAIRLINE)


def text_field(label: str | None = None, value: str = "", **options: Any) -> ft.TextField:
    return ft.TextField(value=value, label=label, **field_style(), **options)


def field_style() -> dict[str, Any]:
    border: dict[ft.ControlState, ft.InputBorder] = {
        ft.ControlState.FOCUSED: ft.OutlineInputBorder(side=ft.BorderSide(1.5, ACCENT), border_radius=10),
        ft.ControlState.DEFAULT: ft.OutlineInputBorder(side=ft.BorderSide(1, HAIRLINE), border_radius=10),
    }
    faint = ft.TextStyle(color=QUIET)
    return {"border": border, "label_style": faint, "hint_style": faint}


def with_selection(field: ft.TextField, start: int, end: int) -> ft.TextField:
    """Unless it is asked to report the selection, the client puts this one back whenever it redraws."""
    field.selection = ft.TextSelection(start, end)
    field.on_selection_change = lambda: None
    return field


def option(
    label: str,
    on_click: Handler,
    *,
    compact: bool,
    chosen: bool = False,
    detail: str = "",
    icon: ft.IconData | None = None,
) -> ft.ListTile:
    """A line of a dialog that offers one of many."""
    return ft.ListTile(
        ft.Text(label, size=15, max_lines=2, overflow=ft.TextOverflow.ELLIPSIS),
        subtitle=quiet(detail) if detail else None,
        leading=ft.Icon(icon, size=20, color=QUIET) if icon else None,
        trailing=ft.Icon(ft.Icons.CHECK, size=18, color=ACCENT, semantics_label="Current")
        if chosen
        else None,
        bgcolor=TINT if chosen else None,
        shape=ft.RoundedRectangleBorder(radius=10),
        content_padding=ft.Padding.symmetric(horizontal=12),
        min_leading_width=0,
        min_height=48 if compact else 40,
        on_click=on_click,
    )


def chip(label: str, on_click: Handler, *, chosen: bool) -> ft.Chip:
    """One of a few short choices that stand in a row."""
    return ft.Chip(
        ft.Text(label, size=14),
        selected=chosen,
        show_checkmark=False,
        bgcolor=ft.Colors.SURFACE_CONTAINER_LOWEST,
        border_side=ft.BorderSide(1, ACCENT if chosen else HAIRLINE),
        on_select=on_click,
    )


def end_of(text: str) -> int:
    """The cursor's offset after `text`. Flutter counts UTF-16 units."""
    return len(text.encode("utf-16-le", "replace")) // 2


def identified(identifier: str, content: ft.Control, **options: Any) -> ft.Semantics:
    """Names a control for accessibility tools and browser tests."""
    return ft.Semantics(identifier=identifier, container=True, content=content, **options)


def gutter(width: float) -> float:
    """The margin on each side that centres a reading column in `width`."""
    return max(16 if width < NARROW else 24, (width - COLUMN_WIDTH) / 2)


def empty_state(
    icon: ft.IconData, title: str, detail: str, *actions: ft.Control, small: bool = False
) -> ft.Container:
    """What a screen shows in place of content: what happened, and the next step. A sidebar's is `small`."""
    centred = ft.TextAlign.CENTER
    return ft.Container(
        ft.Column(
            [
                ft.Icon(icon, size=24 if small else 36, color=QUIET if small else ACCENT),
                ft.Text(title, size=17 if small else 24, font_family=TITLE, text_align=centred),
                quiet(detail, 13 if small else 15, text_align=centred),
                ft.Row(list(actions), wrap=True, alignment=ft.MainAxisAlignment.CENTER),
            ],
            tight=True,
            width=440,
            spacing=6 if small else 12,
            horizontal_alignment=ft.CrossAxisAlignment.CENTER,
        ),
        alignment=ft.Alignment.CENTER,
        padding=24,
        expand=True,
    )


def banner(icon: ft.IconData, text: str, *actions: ft.Control, error: bool = False) -> ft.Container:
    """A note in the flow of a screen, with what can be done about it."""
    colour = ft.Colors.ON_ERROR_CONTAINER if error else QUIET
    words = ft.Row([ft.Icon(icon, size=18, color=colour), ft.Text(text, size=14, color=colour, expand=True)])
    buttons = ft.Row(list(actions), wrap=True, spacing=4, run_spacing=0, alignment=ft.MainAxisAlignment.END)
    return ft.Container(
        ft.Column(
            [words, buttons] if actions else [words],
            spacing=2,
            tight=True,
            horizontal_alignment=ft.CrossAxisAlignment.END,
        ),
        bgcolor=ft.Colors.ERROR_CONTAINER if error else ft.Colors.SURFACE_CONTAINER,
        border_radius=12,
        padding=ft.Padding(14, 12, 14, 6 if actions else 12),
    )
