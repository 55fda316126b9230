"""The field in which a page is written.

The client puts the cursor at the end of any text that it is sent, and reports that. Only then can the cursor
be put back, so until then a field whose text was replaced takes no typing, which would land at the end.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.ui.fonts import FALLBACKS, MONO
from wikichat.ui.widgets import Region, end_of, identified

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

MATCHES_NOTHING = "(?!)"


def _cursor_after(text: str) -> ft.TextSelection:
    return ft.TextSelection(end_of(text), end_of(text))


class TextArea:
    def __init__(
        self, shell: Shell, before_cursor: str, on_typed: Callable[[], object], on_moved: Callable[[], object]
    ) -> None:
        self._shell = shell
        self._on_typed, self._on_moved = on_typed, on_moved
        self._cursor = _cursor_after(before_cursor)
        self._sent: str | None = None
        """A text that the client has yet to report on."""
        self._wants_focus = not shell.device.is_phone
        self._field, self._region = ft.TextField(), Region()

    @property
    def text(self) -> str:
        return self._field.value

    def before_cursor(self, text: str) -> str:
        units = text.encode("utf-16-le", "replace")[: 2 * self._cursor.extent_offset]
        return units.decode("utf-16-le", "replace")

    def build(self, text: str, padding: ft.Padding) -> ft.Control:
        self._field = ft.TextField(
            value=text,
            multiline=True,
            expand=True,
            fit_parent_size=True,
            border=ft.NoInputBorder(),
            content_padding=padding,
            text_vertical_align=ft.VerticalAlignment.START,
            text_style=ft.TextStyle(14, 1.6, font_family=MONO, font_family_fallback=FALLBACKS),
            on_change=self._shell.on(self._changed),
            on_selection_change=self._cursor_moved,
            on_focus=lambda: setattr(self, "_wants_focus", True),
        )
        self._region = Region(identified("page-text", self._field, label="Page text"), expand=True)
        self._region.when_shown = self._shown
        return self._region

    def replace(self, text: str, cursor: int) -> None:
        if self._cursor.base_offset != end_of(text):  # A cursor that does not move is not reported.
            self._sent, self._field.input_filter = text, ft.InputFilter(MATCHES_NOTHING)
        self._field.value, self._cursor = text, _cursor_after(text[:cursor])
        self._region.refresh(self._field)

    def lend_arrow_keys(self, lent: bool) -> None:
        if lent != bool(self._field.ignore_up_down_keys):
            self._field.ignore_up_down_keys = lent
            self._region.refresh(self._field)

    def _shown(self) -> None:
        self._sent = self.text or None
        if not self.text:
            self._focus()

    def _changed(self) -> object:
        if self._sent is None or not self._field.input_filter:
            return self._on_typed()
        self._field.value = self._sent  # The keystroke crossed with the new text.
        self._region.refresh(self._field)
        return None

    def _cursor_moved(self, event: ft.TextSelectionChangeEvent[ft.TextField]) -> None:
        if self._sent and event.selection.base_offset == end_of(self._sent):
            self._sent, self._field.selection, self._field.input_filter = None, self._cursor, None
            self._region.refresh(self._field)
            self._focus()
        elif not self._field.input_filter:
            self._sent, self._cursor = None, event.selection
            self._on_moved()

    def _focus(self) -> None:
        """Gaining the focus is also what scrolls a field to its cursor."""
        if self._wants_focus:
            self._shell.run(self._field.focus())
