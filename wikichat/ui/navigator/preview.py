"""The selected message, the steps from it, and what can be done there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.navigator import labels
from wikichat.controller.navigator.navigator import Navigator, Step
from wikichat.controller.wording import message_time
from wikichat.model.tree import MessageNode
from wikichat.ui import routes
from wikichat.ui.markdown import MarkdownView
from wikichat.ui.navigator.compare import CompareScreen
from wikichat.ui.navigator.export import open_export
from wikichat.ui.navigator.threads import ask_thread_name
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.theme import ACCENT, HAIRLINE, QUIET
from wikichat.ui.widgets import Region, icon_button, identified, one_line

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

TEXT_HEIGHT = 84
"""Three lines, and a fade into the rest. Fixed, so that the map does not move with the selection."""
STEP_ICONS: dict[Step, ft.IconData] = {
    "previous fork": ft.Icons.KEYBOARD_DOUBLE_ARROW_UP,
    "previous message": ft.Icons.KEYBOARD_ARROW_UP,
    "next message": ft.Icons.KEYBOARD_ARROW_DOWN,
    "next fork": ft.Icons.KEYBOARD_DOUBLE_ARROW_DOWN,
}
_RESUME_STYLE = ft.ButtonStyle(
    shadow_color=ft.Colors.SURFACE,
    bgcolor={ft.ControlState.DISABLED: ft.Colors.PRIMARY_CONTAINER, ft.ControlState.DEFAULT: ACCENT},
    color={ft.ControlState.DISABLED: ACCENT, ft.ControlState.DEFAULT: ft.Colors.ON_PRIMARY},
)
_FADE = ft.LinearGradient(
    [ft.Colors.BLACK, ft.Colors.with_opacity(0.01, ft.Colors.BLACK)],
    begin=ft.Alignment.TOP_CENTER,
    end=ft.Alignment.BOTTOM_CENTER,
    stops=[0.72, 0.95],
)


class Preview:
    def __init__(
        self,
        shell: Shell,
        navigator: Navigator,
        width: float,
        on_step: Callable[[Step], object],
        on_resume: Callable[[], object],
        *,
        beside: bool,
    ) -> None:
        """It stands under the tree, or with `beside` at its right."""
        self._shell = shell
        self._navigator = navigator
        self._width = width
        self._shown: MessageNode | None = None
        box = 48 if shell.compact else 36
        # The buttons outlive a change of selection, so that they keep the keyboard's focus.
        self._steps = {
            step: icon_button(icon, step.capitalize(), shell.on(on_step, step), box=box)
            for step, icon in STEP_ICONS.items()
        }
        self._facts = one_line("", 13, color=QUIET)
        self._text = ft.Container(height=None if beside else TEXT_HEIGHT, padding=ft.Padding.only(right=8))
        self._resume = ft.FilledButton("Resume here", on_click=shell.on(on_resume), style=_RESUME_STYLE)
        self._compare = ft.TextButton(
            "Compare", ft.Icons.COMPARE_ARROWS, on_click=shell.on(self._open_comparison)
        )
        more = MenuButton(shell, "More for this message", self._choices, box=box).control
        column = ft.Column(
            [
                ft.Row(
                    [identified("preview-facts", self._facts, expand=True), *self._steps.values()], spacing=0
                ),
                identified("preview", self._text, expand=beside),
                ft.Row([self._resume, self._compare, ft.Container(expand=True), more], spacing=6, height=56),
            ],
            spacing=0,
            horizontal_alignment=ft.CrossAxisAlignment.STRETCH,
        )
        line = ft.BorderSide(1, HAIRLINE)
        self.control = Region(
            column,
            width=width if beside else None,
            padding=ft.Padding(20, 4, 8, 4),
            border=ft.Border.only(left=line) if beside else ft.Border.only(top=line),
        )
        self.show()

    def show(self) -> None:
        navigator, node = self._navigator, self._navigator.node
        if node is None:
            return
        chat = navigator.chat
        facts = (
            labels.version(chat, node.id),
            labels.speaker(node),
            "" if self._shell.compact else message_time(node),
        )
        self._facts.value = " · ".join(filter(None, facts))
        for step, target in navigator.steps().items():
            self._steps[step].opacity = 1 if target else 0.3
        here = node.id == chat.thread.current_node
        self._resume.content, self._resume.disabled = "You are here" if here else "Resume here", here
        self._compare.visible = node not in chat.path
        if node != self._shown:
            self._shown = node
            follow = partial(routes.follow_link, self._shell)
            text = MarkdownView(
                self._shell.app.renderer.blocks(node.text),
                lambda link: self._shell.on(follow, link)(),
                self._width - 36,
            )
            self._text.content = ft.ShaderMask(
                _FADE, ft.ListView([text], padding=ft.Padding.only(bottom=24)), ft.BlendMode.DST_IN
            )
        self.control.refresh()

    async def _open_comparison(self) -> None:
        await self._shell.show(CompareScreen(self._shell, self._navigator.chat, self._navigator.branch_end()))

    def _choices(self) -> list[Choice]:
        shell, navigator, node = self._shell, self._navigator, self._navigator.node
        if node is None:
            return []
        return [
            Choice(
                "New thread here",
                ft.Icons.BOOKMARK_ADD_OUTLINED,
                partial(ask_thread_name, shell, navigator, node.id),
            ),
            Choice("Copy", ft.Icons.CONTENT_COPY, partial(shell.copy, node.text)),
            Choice(
                "Export up to here", ft.Icons.IOS_SHARE, partial(open_export, shell, navigator.chat, node.id)
            ),
            Choice(
                "Delete this branch", ft.Icons.DELETE_OUTLINE, partial(self._delete, node.id), danger=True
            ),
        ]

    async def _delete(self, node_id: str) -> None:
        self._shell.popups.toast(
            "Branch deleted", "Undo", await self._navigator.conversation.delete_branch(node_id)
        )
