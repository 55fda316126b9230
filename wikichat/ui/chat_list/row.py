"""One chat in the list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import flet as ft

from wikichat.model.chat import ChatEntry
from wikichat.ui import routes
from wikichat.ui.chat_list.actions import ChatActions
from wikichat.ui.chat_list.title_field import title_field
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.swipe import Swipe
from wikichat.ui.theme import ACCENT, TINT
from wikichat.ui.widgets import Region, identified, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell


class ChatRow:
    """A swipe to the left archives, and one to the right pins."""

    def __init__(self, shell: Shell, actions: ChatActions, entry: ChatEntry, width: float) -> None:
        self._shell = shell
        self._actions = actions
        self.entry = entry
        self._menu = MenuButton(shell, "Chat options", self._choices, box=48 if shell.compact else 30)
        # A button that comes and goes with the mouse would only confuse a screen reader.
        self._more = ft.Semantics(
            content=self._menu.control, visible=shell.compact, exclude_semantics=not shell.compact
        )
        self._time = quiet("", 12)
        self._leaning = 0
        self._behind = ft.Container(
            left=0, right=0, top=0, bottom=0, padding=ft.Padding.symmetric(horizontal=20)
        )
        self._face = Region(
            border_radius=9, padding=ft.Padding.only(left=12, right=0 if shell.compact else 8)
        )
        self._face.height = 56 if shell.compact else 38
        self._face.ink = True
        self._face.on_click = shell.on(routes.open_chat, shell, entry.id)
        self._face.on_hover = self._hovered
        self._draw()
        swipe = Swipe(
            shell,
            self._face,
            lambda: width,
            on_swipe=lambda step: self._swipe_choice(step).action(),
            on_long_press=lambda: shell.popups.sheet_menu(self._choices(), entry.title),
            on_lean=self._lean,
        )
        layers = ft.Stack([self._behind, self._menu.on_right_click(swipe.control)])
        # Hovering changes the role of the inner node, and the web client then drops a node's identifier.
        self.view = Region(identified(f"chat-{entry.id}", ft.Semantics(content=layers, container=True)))

    def shows(self, entry: ChatEntry) -> bool:
        """Whether a newer state of the chat would look the same, but for its time."""
        return entry._replace(updated="", message_count=0) == self.entry._replace(updated="", message_count=0)

    def mark(self, time: str, selected: bool) -> None:
        colour = TINT if selected else None
        if (time, colour) != (self._time.value, self._face.bgcolor):
            self._time.value, self._face.bgcolor = time, colour
            self._face.refresh()

    def _draw(self) -> None:
        entry = self.entry
        title: ft.Control = one_line(entry.title, 16 if self._shell.compact else 14)
        if entry.tags and self._shell.compact:
            tags = " ".join(f"#{tag}" for tag in entry.tags)
            title = ft.Column([title, quiet(tags, 12, max_lines=1)], spacing=0, tight=True)
        title.expand = True
        star = [
            ft.Icon(ft.Icons.STAR_ROUNDED, size=16, color=ACCENT, semantics_label="Pinned")
        ] * entry.pinned
        self._face.show(ft.Row([*star, title, self._time, self._more], spacing=6))

    def _choices(self) -> list[Choice]:
        return self._actions.menu(self.entry, self._rename)

    async def _rename(self) -> None:
        whole = self.view.content
        field = title_field(self._shell, self.entry.id, self.entry.title, lambda: self.view.show(whole))
        self.view.show(field)
        await field.focus()

    def _swipe_choice(self, step: int) -> Choice:
        return self._actions.archive(self.entry) if step > 0 else self._actions.pin(self.entry)

    def _lean(self, step: int) -> None:
        if step != self._leaning:
            self._leaning = step
            self._behind.content = ft.Icon(self._swipe_choice(step).icon, color=ACCENT) if step else None
            self._behind.alignment = ft.Alignment(step, 0)
            self.view.refresh(self._behind)

    def _hovered(self, event: ft.Event[Any]) -> None:
        if not self._shell.compact and not self._menu.is_open:
            self._more.visible, self._time.visible = bool(event.data), not event.data
            self._face.refresh()
