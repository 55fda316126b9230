"""What stands around a page's text: its title and tags above, and what leads to it below."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.wiki_page import Origin, Reading
from wikichat.controller.wording import relative_time
from wikichat.model.chat import ChatEntry
from wikichat.model.page import PageEntry
from wikichat.ui import routes
from wikichat.ui.fonts import FALLBACKS, TITLE
from wikichat.ui.markdown import MarkdownView
from wikichat.ui.theme import ACCENT, INK, QUIET
from wikichat.ui.widgets import banner, hairline, one_line, quiet, section_label
from wikichat.ui.wiki import rows

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

FIRST_ROWS = 8
MOST_TAGS = 20


def crumbs(path: str) -> ft.Control:
    """The page's name, under its folders."""
    folder, _, name = path.removesuffix(".md").rpartition("/")
    above = [one_line(folder.replace("/", " › "), 12, color=QUIET)] if folder else []
    return ft.Column(
        [*above, one_line(name, 15, weight=ft.FontWeight.W_600)], spacing=0, tight=True, expand=True
    )


def top(shell: Shell, reading: Reading, notes: Sequence[ft.Control]) -> ft.Control:
    page = reading.page
    parts = list(notes)
    if page.problem:
        parts.append(banner(ft.Icons.WARNING_AMBER_ROUNDED, page.problem, error=True))
    facts: list[ft.Control] = [section_label(page.type)] if page.type else []
    if reading.editable and not reading.shared:
        lock = ft.Icon(ft.Icons.LOCK_OUTLINE, size=14, color=QUIET)
        facts.append(ft.Row([lock, quiet("Never sent to a model")], spacing=4, tight=True))
    facts += [_tag(shell, tag) for tag in page.tags[:MOST_TAGS]]
    if facts:
        centred = ft.CrossAxisAlignment.CENTER
        parts.append(ft.Row(facts, wrap=True, spacing=10, run_spacing=0, vertical_alignment=centred))
    if not reading.titled:
        style = ft.TextStyle(26, 1.3, ft.FontWeight.W_600, font_family=TITLE, font_family_fallback=FALLBACKS)
        parts.append(ft.Text(page.title, style=style, color=INK))
    if not reading.blocks:
        parts.append(quiet("This page is empty.", 15))
    return ft.Column(parts, spacing=8, tight=True, margin=ft.Margin.only(bottom=0 if reading.titled else 16))


def _tag(shell: Shell, tag: str) -> ft.Control:
    return ft.Container(
        ft.Text(f"#{tag}", size=13, color=ACCENT),
        padding=ft.Padding.symmetric(vertical=14 if shell.compact else 4),
        border_radius=6,
        ink=True,
        on_click=shell.on(routes.open_wiki, shell, tag=tag),
    )


def foot(shell: Shell, reading: Reading, on_link: Callable[[str], object], width: float) -> ft.Control:
    def source(origin: Origin) -> ft.Control:
        icon = ft.Icons.CHAT_BUBBLE_OUTLINE if origin.is_chat else ft.Icons.LINK
        follow = shell.on(on_link, origin.link) if origin.link else None
        return rows.row(icon, origin.label, follow, compact=shell.compact)

    def backlink(entry: PageEntry) -> ft.Control:
        follow = shell.on(routes.open_page, shell, entry.path)
        return rows.row(ft.Icons.DESCRIPTION_OUTLINED, entry.title, follow, compact=shell.compact)

    def chat(entry: ChatEntry) -> ft.Control:
        follow, when = shell.on(routes.open_chat, shell, entry.id), quiet(relative_time(entry.updated), 12)
        return rows.row(ft.Icons.CHAT_BUBBLE_OUTLINE, entry.title, follow, when, compact=shell.compact)

    parts: list[ft.Control] = [ft.Container(hairline(), padding=ft.Padding(rows.INSET, 36, rows.INSET, 0))]
    if reading.properties:
        listed = MarkdownView(reading.properties, on_link, width)
        parts += [
            rows.label("Properties"),
            ft.Container(listed, padding=ft.Padding.symmetric(horizontal=rows.INSET)),
        ]
    if reading.sources:
        heading = "More sources" if reading.lists_sources else "Sources"
        parts += [rows.label(heading), rows.some(reading.sources, source, FIRST_ROWS)]
    parts += [rows.label("Linked from"), rows.some(reading.backlinks, backlink, FIRST_ROWS)]
    if not reading.backlinks:
        parts.append(rows.note("No page links here yet."))
    if reading.chats:
        parts += [rows.label("Cited in"), rows.some(reading.chats, chat, FIRST_ROWS)]
    return ft.Column(parts, spacing=0, tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
