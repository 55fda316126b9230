"""The quiet row under a message: its versions, its time, and what can be done with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.wording import counted, message_time, short_model
from wikichat.model.receipt import receipt_of
from wikichat.model.tree import MessageNode
from wikichat.ui.chat.actions import MessageActions
from wikichat.ui.theme import NARROW, QUIET
from wikichat.ui.widgets import icon_button, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.chat.message import Look

FADED = ft.Colors.with_opacity(0.35, QUIET)


def action_row(actions: MessageActions, look: Look, menu: ft.Control, box: int) -> ft.Control:
    node = look.node
    if look.writing:
        choices = []
    elif node.role == "user":
        choices = [actions.copy(node), actions.edit(node)]
    else:
        choices = [actions.copy(node), actions.regenerate(node), actions.save_as_page(node)]
    if look.versions > 1 and look.width < NARROW:
        choices = choices[-1:]  # The rest are in the menu.
    buttons = [
        icon_button(c.icon, c.label, actions.shell.on(c.action), box=box, icon_size=17) for c in choices
    ]
    controls = [*_switcher(actions, look, box), *buttons, menu]
    if node.role == "user":
        time = quiet(message_time(node), 12, margin=ft.Margin.only(right=6))
        return ft.Row([time, *controls], spacing=0, alignment=ft.MainAxisAlignment.END)
    if not look.writing:
        controls.append(_about(actions, node, box, two_lines=look.width < NARROW))
    # Pulled left, so that the first icon lines up with the text above it.
    return ft.Row(controls, spacing=0, offset=ft.Offset(-(box - 17) / 2 / look.width, 0))


def _switcher(actions: MessageActions, look: Look, box: int) -> list[ft.Control]:
    def arrow(icon: ft.IconData, name: str, step: int) -> ft.Control:
        possible = 0 <= look.position + step < look.versions
        switch = actions.shell.on(actions.transcript.switch, look.node.id, step)
        button = icon_button(icon, name, switch, box=box, icon_size=20, color=QUIET if possible else FADED)
        button.disabled = not possible
        return button

    if look.versions == 1:
        return []
    return [
        arrow(ft.Icons.CHEVRON_LEFT, "Previous version", -1),
        ft.Text(
            f"{look.position + 1}/{look.versions}",
            size=13,
            weight=ft.FontWeight.W_600,
            color=ft.Colors.PRIMARY,
        ),
        arrow(ft.Icons.CHEVRON_RIGHT, "Next version", 1),
    ]


def _about(actions: MessageActions, node: MessageNode, box: int, *, two_lines: bool) -> ft.Control:
    """When and by which model, and the way to the receipt."""
    receipt = receipt_of(node)
    first = [counted(len(receipt.sources), "source")] if receipt else []
    lines = [" · ".join(filter(None, [*first, short_model(node.model)])), message_time(node)]
    words = ("\n" if two_lines else " · ").join(filter(None, lines))
    text = one_line(words, 12, color=QUIET, weight=ft.FontWeight.W_400)
    text.max_lines = 2 if two_lines else 1
    padding = ft.Padding.symmetric(horizontal=8)
    if receipt is None:
        return ft.Container(text, padding=padding, expand=True)
    style = ft.ButtonStyle(padding=padding, shape=ft.RoundedRectangleBorder(radius=8))
    show = actions.shell.on(actions.show_sources, node)
    return ft.TextButton(text, on_click=show, style=style, height=box, expand=True, expand_loose=True)
