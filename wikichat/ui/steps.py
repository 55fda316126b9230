"""The parts of a screen that leads through a long job, step by step."""

import flet as ft

from wikichat.ui.fonts import FALLBACKS, TEXT, TITLE
from wikichat.ui.theme import ACCENT, HAIRLINE, INK, QUIET
from wikichat.ui.widgets import hairline, quiet


def page_title(text: str) -> ft.Control:
    return ft.Text(text, size=24, font_family=TITLE, font_family_fallback=[TEXT, *FALLBACKS], color=INK)


def button_row(*buttons: ft.Control) -> ft.Control:
    return ft.Row(list(buttons), wrap=True)


def progress_bar(share: float | None) -> ft.ProgressBar:
    return ft.ProgressBar(share, bar_height=6, border_radius=3, bgcolor=HAIRLINE)


def figure_row(*figures: tuple[str, str]) -> ft.Control:
    """Large numbers, each above its label."""
    columns: list[ft.Control] = [
        ft.Column(
            [ft.Text(number, size=26, color=QUIET if number == "0" else ACCENT), quiet(label)],
            spacing=0,
            expand=True,
        )
        for number, label in figures
    ]
    return ft.Column(
        [hairline(), ft.Row(columns, vertical_alignment=ft.CrossAxisAlignment.START), hairline()], spacing=14
    )
