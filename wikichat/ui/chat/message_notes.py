"""What stands around an answer's text: its reasoning, its progress, and how it ended."""

import flet as ft

from wikichat.controller.answers import Writing
from wikichat.model.tree import MessageNode
from wikichat.ui import routes
from wikichat.ui.chat.actions import MessageActions
from wikichat.ui.theme import ACCENT, HAIRLINE, QUIET
from wikichat.ui.widgets import quiet

PHASES = {
    "searching": "Finding pages…",
    "summarising": "Summarising earlier messages…",
    "waiting": "Waiting for the model…",
    "thinking": "Thinking…",
    "writing": "Writing…",
}
ENDINGS = {"interrupted": "Interrupted", "truncated": "Cut off at the length limit"}


def working(writing: Writing) -> ft.Control:
    done, total = writing.progress
    words = PHASES[writing.phase] + (f" {done} of {total}" if total > 1 else "")
    return ft.Row([ft.Icon(ft.Icons.CIRCLE, size=9, color=ACCENT), quiet(words, 14)], spacing=8, height=30)


def reasoning_fold(reasoning: str) -> ft.Control:
    """Its text reaches the screen only when it is unfolded."""
    text = ft.Container(
        visible=False, border=ft.Border.only(left=ft.BorderSide(2, HAIRLINE)), padding=ft.Padding(14, 0, 0, 8)
    )

    def toggle() -> None:
        text.content, text.visible = quiet(reasoning, 14), not text.visible
        button.icon = ft.Icons.EXPAND_MORE if text.visible else ft.Icons.CHEVRON_RIGHT
        fold.update()

    style = ft.ButtonStyle(color=QUIET, padding=ft.Padding.only(right=10))
    button = ft.TextButton("Reasoning", icon=ft.Icons.CHEVRON_RIGHT, on_click=toggle, style=style)
    fold = ft.Column([button, text], spacing=0)
    return fold


def notes_under(actions: MessageActions, node: MessageNode, *, can_continue: bool) -> list[ft.Control]:
    shell = actions.shell
    notes: list[ft.Control] = [
        ft.TextButton(
            f"Saved to {slug}",
            icon=ft.Icons.ARROW_FORWARD,
            on_click=shell.on(routes.open_page, shell, slug),
            style=ft.ButtonStyle(padding=ft.Padding.only(right=10)),
        )
        for slug in node.saved
    ]
    if ending := ENDINGS.get(node.status):
        mark = ft.Text(ending, size=14, color=ft.Colors.TERTIARY, weight=ft.FontWeight.W_500)
        carry_on = ft.TextButton("Continue", on_click=shell.on(actions.carry_on, node))
        retry = ft.TextButton("Retry", on_click=shell.on(actions.regenerate(node).action))
        buttons = [carry_on, retry] if can_continue else []
        centred = ft.CrossAxisAlignment.CENTER
        notes.insert(0, ft.Row([mark, *buttons], spacing=6, wrap=True, vertical_alignment=centred))
    return notes
