"""Banners above a chat, for what is true of all of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.controller.wording import counted
from wikichat.model.summary import Summary
from wikichat.ui import routes
from wikichat.ui.markdown import MarkdownView
from wikichat.ui.screen import Screen
from wikichat.ui.theme import QUIET
from wikichat.ui.widgets import Region, gutter

ROOM_FOR_ONE_LINE = 640


class Strip(NamedTuple):
    icon: ft.IconData
    text: str
    buttons: dict[str, Callable[[], object]]
    urgent: bool = False


class Notices:
    def __init__(self, screen: Screen, conversation: Conversation) -> None:
        self._screen = screen
        self._shell = screen.shell
        self._conversation = conversation
        self._shown: list[tuple[str, float]] = []
        self.view = Region()

    def sync(self) -> None:
        notices = self._notices()
        if (texts := [(notice.text, self._screen.width) for notice in notices]) != self._shown:
            self._shown = texts
            self.view.show(
                ft.Column([self._strip(notice) for notice in notices], spacing=1) if notices else None
            )

    def _notices(self) -> list[Strip]:
        conversation, notices = self._conversation, []
        if conversation.unavailable:
            choices: dict[str, Callable[[], object]] = {"Try again": conversation.reload}
            if conversation.is_gone:
                choices["Save it again"] = conversation.create
            notices.append(Strip(ft.Icons.CLOUD_OFF, conversation.unavailable, choices, urgent=True))
        if reason := conversation.chat.read_only:
            notices.append(Strip(ft.Icons.LOCK_OUTLINE, f"Read-only. {reason}", {}, urgent=True))
        if (sync := conversation.notice) and not sync.dropped:
            notices.append(Strip(ft.Icons.SYNC, sync.message, {"OK": conversation.dismiss_notice}))
        elif sync:
            choices = {
                "Discard": partial(conversation.settle_dropped, restore=False),
                "Restore": partial(conversation.settle_dropped, restore=True),
            }
            notices.append(Strip(ft.Icons.SYNC_PROBLEM, sync.message, choices, urgent=True))
        if conversation.glimpse:
            choices = {
                "Back to my thread": partial(conversation.look_at, None),
                "Continue here": lambda: conversation.resume_from(conversation.glimpse),
            }
            notices.append(Strip(ft.Icons.VISIBILITY_OUTLINED, "You are looking at another branch.", choices))
        elif summary := conversation.summary:
            words = f"The first {counted(summary.covers, 'message')} go to the model as a summary."
            notices.append(Strip(ft.Icons.COMPRESS, words, {"Read the summary": self._show_summary}))
        return notices

    def _strip(self, notice: Strip) -> ft.Control:
        colour = ft.Colors.ON_TERTIARY_CONTAINER if notice.urgent else QUIET
        words = ft.Text(
            notice.text, size=14, color=colour, expand=True, margin=ft.Margin.symmetric(vertical=8)
        )
        row = ft.Row([ft.Icon(notice.icon, size=18, color=colour), words])
        buttons = [
            ft.TextButton(label, on_click=self._shell.on(act)) for label, act in notice.buttons.items()
        ]
        lines: list[ft.Control] = [row]
        if self._screen.width >= ROOM_FOR_ONE_LINE or len(buttons) < 2:
            row.controls += buttons
        else:
            lines.append(ft.Row([*buttons], alignment=ft.MainAxisAlignment.END))
        return ft.Container(
            ft.Column(lines, spacing=0),
            bgcolor=ft.Colors.TERTIARY_CONTAINER if notice.urgent else ft.Colors.SURFACE_CONTAINER,
            padding=ft.Padding.symmetric(horizontal=gutter(self._screen.width), vertical=2),
        )

    def _show_summary(self) -> None:
        shell = self._shell
        summary = self._conversation.summary or Summary("", 0)

        def follow(link: str) -> object:
            return shell.popups.closing(partial(routes.follow_link, shell, link))()

        text = MarkdownView(
            shell.app.renderer.blocks(summary.text), follow, min(560, self._screen.width - 40)
        )
        title = f"Summary of {counted(summary.covers, 'message')}"
        shell.popups.dialog(title, text, shell.popups.cancel_button("Close"), width=560)
