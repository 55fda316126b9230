"""A row of quiet pills, of which one is chosen."""

from collections.abc import Callable, Sequence

import flet as ft

from wikichat.ui.theme import ACCENT, QUIET, TINT
from wikichat.ui.widgets import Handler, one_line


def pill(
    text: str, on_click: Handler, *, chosen: bool, size: int = 14, padding: int = 14, expand: bool = False
) -> ft.TextButton:
    weight = ft.FontWeight.W_600 if chosen else ft.FontWeight.W_500
    style = ft.ButtonStyle(bgcolor=TINT if chosen else None, padding=ft.Padding.symmetric(horizontal=padding))
    words = one_line(text, size, color=ACCENT if chosen else QUIET, weight=weight)
    return ft.TextButton(words, on_click=on_click, style=style, expand=expand)


def tabs(
    names: Sequence[str], chosen: int, on_choose: Callable[[int], Handler], *, expand: bool = False
) -> ft.Row:
    pills = [pill(name, on_choose(at), chosen=at == chosen, expand=expand) for at, name in enumerate(names)]
    return ft.Row(list(pills), spacing=2)
