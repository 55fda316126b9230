"""Dialogs, menus and passing notices: sheets within reach of a thumb on a phone, boxes on a desktop."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import flet as ft

from wikichat.controller.tasks import describe
from wikichat.model.errors import WikichatError
from wikichat.ui.theme import INK, QUIET, SCRIM
from wikichat.ui.widgets import Handler, end_of, heading, icon_button, text_field, with_selection

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

SHEET_MARGINS = 110
LONGEST_EXIT_SECONDS = 1
TOAST_MS = 4000
TOAST_WITH_ACTION_MS = 8000


class Choice(NamedTuple):
    """A line of a menu. `action` may be a coroutine function."""

    label: str
    icon: ft.IconData
    action: Callable[[], object]
    danger: bool = False


class Popups:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._toast: ft.SnackBar | None = None
        self.on_key: Callable[[str], object] | None = None
        """Gets the name of each key pressed in the latest dialog."""
        self.menu_is_open = False
        self._dialogs: dict[ft.DialogControl, asyncio.Event] = {}
        """Each with the event of its leaving the screen."""
        self.pointer_menu = _opened_by_us(ft.Container(width=0, height=0))
        shell.page.overlay.append(self.pointer_menu)

    @property
    def any_open(self) -> bool:
        return any(dialog.open for dialog in self._dialogs)

    def dialog(self, title: str, content: ft.Control, *actions: ft.Control, width: float = 480) -> None:
        """Show a dialog until it is dismissed or `close` is called. Its content scrolls if it must."""
        stretch = ft.CrossAxisAlignment.STRETCH
        if self._shell.compact:
            buttons = ft.Row(list(actions), alignment=ft.MainAxisAlignment.END, wrap=True)
            parts = [heading(title, 20), content, *([buttons] if actions else [])]
            self._sheet(ft.Column(parts, tight=True, spacing=16, horizontal_alignment=stretch), margin=20)
        else:
            body = ft.Column([content], tight=True, width=width, horizontal_alignment=stretch)
            self.open(
                ft.AlertDialog(title=heading(title, 20), content=body, actions=list(actions), scrollable=True)
            )

    def open(self, dialog: ft.DialogControl, on_key: Callable[[str], object] | None = None) -> None:
        self.on_key = on_key
        self._dialogs = {earlier: gone for earlier, gone in self._dialogs.items() if earlier.open}
        gone = self._dialogs[dialog] = asyncio.Event()
        dialog.on_dismiss = lambda: gone.set()
        self._shell.page.show_dialog(dialog)

    def close(self) -> None:
        """Close the dialog on top. Unlike `Page.pop_dialog`, this never mistakes a toast for it."""
        _dismiss(next((dialog for dialog in reversed(self._dialogs) if dialog.open), None))

    async def clear(self, *, wait: bool = True) -> None:
        """Close every dialog, and wait until they have left the screen."""
        leaving, self._dialogs = self._dialogs, {}
        for dialog, gone in reversed(leaving.items()):
            _dismiss(dialog)
            if wait:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(gone.wait(), LONGEST_EXIT_SECONDS)

    async def all_closed(self) -> None:
        """Wait for the user to finish with the open dialogs."""
        while showing := [
            gone for dialog, gone in self._dialogs.items() if dialog.open and not gone.is_set()
        ]:
            await showing[-1].wait()
        await self.clear()

    def cancel_button(self, label: str = "Cancel") -> ft.Control:
        return ft.TextButton(label, on_click=self.close)

    def prompt(self, title: str, label: str, value: str, verb: str, then: Callable[[str], object]) -> None:
        """Ask for one line of text."""
        field = with_selection(text_field(label, value, autofocus=True), 0, end_of(value))
        field.on_submit = confirm = self.submitting(field, lambda: then(field.value))
        self.dialog(title, field, self.cancel_button(), ft.FilledButton(verb, on_click=confirm))

    def submitting(self, field: ft.TextField, action: Callable[[], object]) -> Handler:
        """A handler that acts and then closes the dialog. A refusal stays, under the field to correct."""
        busy = asyncio.Lock()

        async def submit() -> None:
            dialog = next(reversed(self._dialogs), None)
            if busy.locked() or not (dialog and dialog.open):
                return
            async with busy:
                try:
                    if inspect.isawaitable(result := action()):
                        await result
                except (WikichatError, OSError) as error:
                    await self.refuse(field, error)
                else:
                    _dismiss(dialog)

        return self._shell.on(submit)

    async def refuse(self, field: ft.TextField, error: Exception) -> None:
        """Say what is wrong with a dialog's field. A toast would lie behind the dialog."""
        if not self.any_open:
            raise error
        field.error, field.error_max_lines = describe(error), 4
        field.update()
        await field.focus()

    def closing(self, action: Callable[[], object]) -> Handler:
        """A handler that closes the dialog and then acts."""

        def close_and_act() -> object:
            self.close()
            return action()

        return self._shell.on(close_and_act)

    def sheet_menu(self, choices: Sequence[Choice], title: str = "") -> None:
        tiles: list[ft.Control] = [
            ft.ListTile(
                ft.Text(choice.label, size=16, color=ft.Colors.ERROR if choice.danger else INK),
                leading=ft.Icon(choice.icon, color=ft.Colors.ERROR if choice.danger else QUIET),
                on_click=self.closing(choice.action),
                min_height=48,
            )
            for choice in choices
        ]
        if title:
            tiles.insert(0, ft.Container(heading(title), padding=ft.Padding(16, 0, 16, 8)))
        self._sheet(ft.Column(tiles, tight=True, spacing=0), margin=8)

    def toast(self, text: str, action: str = "", on_action: Callable[[], object] | None = None) -> None:
        _dismiss(self._toast)
        side = max(12, (self._shell.layout.width - 520) / 2)
        self._toast = ft.SnackBar(
            ft.Text(text),
            action=action or None,
            on_action=self._shell.on(on_action) if on_action else None,
            duration=TOAST_WITH_ACTION_MS if action or len(text) > 80 else TOAST_MS,
            persist=False,
            behavior=ft.SnackBarBehavior.FLOATING,
            margin=ft.Margin(side, 0, side, 96),  # Clear of the composer.
            shape=ft.RoundedRectangleBorder(radius=10),
        )
        self._shell.page.show_dialog(self._toast)

    def _sheet(self, column: ft.Column, margin: int) -> None:
        page = self._shell.page

        def scroll_if_full(event: ft.LayoutSizeChangeEvent[Any]) -> None:
            # A column that scrolls takes the whole screen, so it must not until it has to.
            room = (page.height or 0) - page.media.view_insets.bottom - page.media.padding.top
            if not column.scroll and event.height >= room - SHEET_MARGINS:
                column.scroll = ft.ScrollMode.HIDDEN
                column.update()

        column.on_size_change = scroll_if_full
        content = ft.SafeArea(ft.Container(column, padding=ft.Padding(margin, 0, margin, 16)))
        self.open(
            ft.BottomSheet(
                content, barrier_color=SCRIM, show_drag_handle=True, scrollable=True, use_safe_area=True
            )
        )


class MenuButton:
    """A button whose menu is built only when it opens."""

    def __init__(
        self,
        shell: Shell,
        name: str,
        choices: Callable[[], Sequence[Choice]],
        *,
        icon: ft.IconData = ft.Icons.MORE_HORIZ,
        box: int = 48,
    ) -> None:
        self._shell = shell
        self._choices = choices
        self.is_open = False
        button = icon_button(icon, name, shell.on(self.open), box=box)
        self.control = _opened_by_us(button)

    def on_right_click(self, content: ft.Control) -> ft.Control:
        """`content`, with this menu on its right-click."""

        async def clicked(event: ft.TapEvent[Any]) -> None:
            await self._shell.on(self._drop_down, self._shell.popups.pointer_menu, event.global_position)()

        return ft.GestureDetector(content, on_secondary_tap_down=clicked, exclude_from_semantics=True)

    async def open(self) -> None:
        if self._shell.compact:
            self._shell.popups.sheet_menu(self._choices())
            return
        self.is_open = True
        try:
            await self._drop_down(self.control)
        finally:
            self.is_open = False

    async def _drop_down(self, menu: ft.ContextMenu, at: ft.Offset | None = None) -> None:
        menu.items = [
            ft.PopupMenuItem(
                ft.Text(choice.label, size=15, color=ft.Colors.ERROR if choice.danger else INK),
                icon=ft.Icon(choice.icon, size=19, color=ft.Colors.ERROR if choice.danger else QUIET),
                on_click=self._shell.on(choice.action),
                height=40,
            )
            for choice in self._choices()
        ]
        menu.update()
        popups = self._shell.popups
        popups.menu_is_open = True
        try:
            await menu.open(global_position=at)
        finally:
            popups.menu_is_open = False


def _opened_by_us(content: ft.Control) -> ft.ContextMenu:
    return ft.ContextMenu(content, secondary_trigger=None, tertiary_trigger=None)


def _dismiss(dialog: ft.DialogControl | None) -> None:
    if dialog and dialog.open:
        dialog.open = False
        dialog.update()
