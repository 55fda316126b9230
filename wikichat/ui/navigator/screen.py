"""The navigator: a pane beside the chat on a desktop, and a screen of its own on a phone."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.controller.navigator import labels
from wikichat.controller.navigator.navigator import Navigator, Step
from wikichat.controller.navigator.outline import Item
from wikichat.ui.navigator.export import open_export
from wikichat.ui.navigator.listing import ListingView
from wikichat.ui.navigator.map import MapView
from wikichat.ui.navigator.preview import Preview
from wikichat.ui.navigator.threads import ThreadsView
from wikichat.ui.screen import Screen
from wikichat.ui.tabs import pill, tabs
from wikichat.ui.theme import HAIRLINE
from wikichat.ui.widgets import Region, empty_state, icon_button, identified, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

TABS = ("Map", "List", "Threads")
MOST_CRUMBS = 12
CRUMB_LENGTH = 13
CATCH_UP_SECONDS = 0.03
STACKED_FROM_HEIGHT = 520
SIDE_PREVIEW_WIDTH = 340
NARROWEST_TREE = 220
# With Alt: the key, and whether Shift is held too.
STEP_KEYS: dict[tuple[str, bool], Step] = {
    ("Arrow Up", False): "previous message",
    ("Arrow Down", False): "next message",
    ("Arrow Up", True): "previous fork",
    ("Arrow Down", True): "next fork",
}


class NavigatorScreen(Screen):
    beside = True

    def __init__(self, shell: Shell, conversation: Conversation) -> None:
        super().__init__(shell)
        self.route = f"/map/{conversation.chat.id}"
        self.navigator = Navigator(conversation)
        self._tab = 0
        self._body: MapView | ListingView | ThreadsView | None = None
        self._preview: Preview | None = None
        self._crumbs = Region()
        self.watch(conversation.changed, self._chat_changed)

    def build(self) -> ft.Control:
        shell, navigator = self.shell, self.navigator
        self._body = self._preview = None
        if not navigator.chat.nodes:
            detail = (
                "Ask something. Then edit a question or regenerate an answer, and each version shows here."
            )
            return self.frame(
                self.header("Branches"),
                empty_state(ft.Icons.ACCOUNT_TREE_OUTLINED, "No branches yet", detail),
            )
        export = shell.on(lambda: open_export(shell, navigator.chat, navigator.chat.thread.current_node))
        self._tabs = tabs(TABS, self._tab, lambda tab: shell.on(self._show_tab, tab))
        header = self.header(
            self._tabs,
            icon_button(ft.Icons.IOS_SHARE, "Export", export, box=48 if shell.compact else 40),
        )
        if TABS[self._tab] == "Threads":
            self._body = ThreadsView(shell, navigator)
            return self.frame(header, self._body.control)
        self._body = (MapView if TABS[self._tab] == "Map" else ListingView)(shell, navigator, self._open)
        beside = self._is_short_and_wide
        width = SIDE_PREVIEW_WIDTH if beside else self.width
        self._preview = Preview(shell, navigator, width, self._step, self._resume, beside=beside)
        line = ft.Border.only(bottom=ft.BorderSide(1, HAIRLINE))
        self._crumbs = Region(height=48 if shell.compact else 42, border=line)
        self._show_crumbs()
        if not beside:
            return self.frame(header, self._crumbs, self._body.control, self._preview.control)
        tree = ft.Container(self.frame(self._crumbs, self._body.control), expand=True)
        stretch = ft.CrossAxisAlignment.STRETCH
        both = ft.Row([tree, self._preview.control], spacing=0, expand=True, vertical_alignment=stretch)
        return self.frame(header, both)

    @property
    def _is_short_and_wide(self) -> bool:
        """As a phone on its side is, where a preview under the tree would leave it only a strip."""
        short = (self.shell.page.height or STACKED_FROM_HEIGHT) < STACKED_FROM_HEIGHT
        return short and self.width >= SIDE_PREVIEW_WIDTH + NARROWEST_TREE

    async def key(self, event: ft.KeyboardEvent) -> None:
        if event.alt and (step := STEP_KEYS.get((event.key, event.shift))):
            await self._step(step)

    def _show_tab(self, tab: int) -> None:
        self._tab = tab
        self.rebuild()
        if self.shell.by_keyboard and isinstance(chosen := self._tabs.controls[tab], ft.TextButton):
            self.shell.run(chosen.focus())

    def _show_crumbs(self) -> None:
        """The version taken at each fork of the current path, and last the current message."""
        chat, forks = self.navigator.chat, self.navigator.forks()
        crumbs = [
            (node.id, f"{labels.version(chat, node.id)}  {labels.snippet(node, CRUMB_LENGTH)}")
            for node in forks[-MOST_CRUMBS:]
        ]
        if len(forks) > MOST_CRUMBS:
            crumbs.insert(0, (forks[-MOST_CRUMBS - 1].id, f"{len(forks) - MOST_CRUMBS:,} earlier"))
        if chat.path:
            crumbs = [(chat.path[0].id, "Start"), *crumbs, (chat.path[-1].id, "Here")]
        if crumbs == self._crumbs.data:
            return
        self._crumbs.data = crumbs
        row: list[ft.Control] = []
        for node_id, text in crumbs:
            row += [ft.Icon(ft.Icons.CHEVRON_RIGHT, size=14, color=ft.Colors.OUTLINE)] if row else []
            row.append(pill(text, self.shell.on(self._select, node_id), chosen=False, size=13, padding=6))
        strip = ft.Row(
            row or [quiet("Before the first message")],
            spacing=0,
            scroll=ft.ScrollMode.HIDDEN,
            auto_scroll=True,
            auto_scroll_animation=0,
        )
        self._crumbs.show(
            identified("breadcrumbs", ft.Container(strip, padding=ft.Padding.symmetric(horizontal=10)))
        )

    async def _open(self, item: Item) -> None:
        self.navigator.refresh()
        self.navigator.open(item)
        await self._show()

    async def _select(self, node_id: str) -> None:
        self.navigator.refresh()
        self.navigator.select(node_id)
        await self._show()

    async def _step(self, step: Step) -> None:
        self.navigator.refresh()
        if target := self.navigator.steps()[step]:
            await self._select(target)

    async def _resume(self) -> None:
        self.navigator.resume()
        if self.shell.compact:
            await self.shell.close(self)

    def _chat_changed(self) -> None:
        # Later, so that the chat itself is painted first.
        self.app.tasks.soon((self, "catch up"), CATCH_UP_SECONDS, self._catch_up)

    async def _catch_up(self) -> None:
        self.navigator.refresh()
        if (self._body is None) != (not self.navigator.chat.nodes):
            self.rebuild()
        await self._show()

    async def _show(self) -> None:
        if self._preview:
            self._preview.show()
            self._show_crumbs()
        if self._body:
            await self._body.show()
