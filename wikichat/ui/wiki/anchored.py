"""Markdown that can be scrolled to any line, even one in the middle of a long block."""

import flet as ft

from wikichat.model.blocks import block_at
from wikichat.ui.markdown import MarkdownView


class AnchoredView(MarkdownView):
    _anchored: ft.Control | None = None

    def anchor(self, line: int, end_line: int, room_above: float) -> ft.ScrollKey:
        """The key to scroll to. `end_line` is the first after the line's block."""
        position = block_at(self._blocks, line)
        block = self._blocks[position]
        for other, control in enumerate(self.controls):
            if control is self._anchored and other != position:
                self.controls[other] = self._draw(self._blocks[other], self._room)
        key = ft.ScrollKey(value=f"anchor-{line}-{id(self)}")  # type: ignore[call-arg]
        share = min(max(0, line - block.line) / max(1, end_line - block.line), 1)
        # The client scrolls a key to the very top, so the key's box is lifted by the room that is wanted.
        ruler = ft.Container(
            ft.Container(key=key, width=1, height=1),
            alignment=ft.Alignment(0, 2 * share - 1),
            left=0,
            width=1,
            top=-room_above,
            bottom=room_above,
        )
        self.controls[position] = self._anchored = ft.Stack(
            [self._draw(block, self._room), ruler],
            fit=ft.StackFit.PASS_THROUGH,
            clip_behavior=ft.ClipBehavior.NONE,
        )
        if self._mounted:
            self.update()
        return key
