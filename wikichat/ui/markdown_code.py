"""A block of highlighted code, with Copy."""

import asyncio
import contextlib
import re

import flet as ft

from wikichat.model.blocks import Block
from wikichat.ui import markdown_styles as styles
from wikichat.ui.theme import ACCENT, INK, QUIET
from wikichat.ui.widgets import icon_button, one_line

COPIED_SECONDS = 1.5
LONGEST_HIGHLIGHTED = 20_000
"""Highlighting holds up the client's painting, so longer code is shown plain."""


def write_code(markdown: ft.Markdown, block: Block) -> None:
    # Nothing in the code can close a fence that is longer than its own longest.
    fence = "`" * max(3, max(map(len, re.findall("`+", block.text)), default=0) + 1)
    language = block.label if len(block.text) <= LONGEST_HIGHLIGHTED else ""
    markdown.value = f"{fence}{language or 'plaintext'}\n{block.text}\n{fence}"
    markdown.data = block.text


def code_block(block: Block) -> ft.Control:
    """Its `data` is the control that `write_code` changes."""
    markdown = ft.Markdown(
        extension_set=ft.MarkdownExtensionSet.GITHUB_FLAVORED,
        code_theme=styles.CODE_THEME,
        code_style_sheet=styles.CODE_SHEET,
        md_style_sheet=styles.CODE_FRAME_SHEET,
    )
    write_code(markdown, block)

    def show_icon(icon: ft.IconData, name: str, colour: ft.ColorValue) -> None:
        button.icon = ft.Icon(icon, size=17, color=colour, semantics_label=name)
        with contextlib.suppress(RuntimeError):  # The message may have left the screen meanwhile.
            button.update()

    async def copy() -> None:
        try:
            await ft.Clipboard().set(markdown.data)
        except RuntimeError:
            show_icon(ft.Icons.ERROR_OUTLINE, "Could not copy", ft.Colors.ERROR)
        else:
            show_icon(ft.Icons.CHECK, "Copied", ACCENT)
        await asyncio.sleep(COPIED_SECONDS)
        show_icon(ft.Icons.CONTENT_COPY, "Copy code", QUIET)

    button = icon_button(ft.Icons.CONTENT_COPY, "Copy code", copy, box=38)
    bar = ft.Row(
        [one_line(block.label or "text", 12, color=QUIET, expand=True), button],
        margin=ft.Margin.only(left=14, right=2),
    )
    column = ft.Column(
        [bar, markdown], spacing=0, tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH
    )
    return ft.Container(column, bgcolor=ft.Colors.with_opacity(0.05, INK), border_radius=10, data=markdown)
