"""The proposed pages, each with its diff, to accept or reject."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.ingesting import Ingesting, Reviewed
from wikichat.controller.wording import counted
from wikichat.ui.diff import diff_summary, diff_view
from wikichat.ui.theme import INK, QUIET
from wikichat.ui.widgets import banner, identified, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

PAGES_AT_ONCE = 25


class ReviewList:
    """Keeps the control of each page that has not changed, so that a tick sends little."""

    def __init__(self, shell: Shell, job: Ingesting, rebuild: Callable[[], None]) -> None:
        self._shell = shell
        self._job = job
        self._rebuild = rebuild
        self._shown = PAGES_AT_ONCE
        self._built: dict[Reviewed, ft.Control] = {}

    def controls(self) -> list[ft.Control]:
        pages = self._job.review[: self._shown]
        self._built = {page: self._built.get(page) or self._page(page) for page in pages}
        parts = list(self._built.values())
        if rest := len(self._job.review) - len(pages):
            label = f"Review {counted(rest, 'more page')}"
            parts.append(ft.TextButton(label, on_click=self._shell.on(self._show_more), height=48))
        return parts

    def _show_more(self) -> None:
        self._shown += PAGES_AT_ONCE
        self._rebuild()

    def _page(self, page: Reviewed) -> ft.Control:
        change = page.change
        tick = ft.Checkbox(
            value=page.accepted,
            semantics_label=f"Accept {change.title}",
            on_change=self._shell.on(self._job.toggle, change.path),
        )
        state = "Rejected" if not page.accepted else f"New {change.type}" if change.before is None else "Edit"
        names: list[ft.Control] = [
            one_line(change.title, 16, weight=ft.FontWeight.W_600, color=INK if page.accepted else QUIET),
            quiet(f"{state} · {change.path}", max_lines=1, overflow=ft.TextOverflow.ELLIPSIS),
        ]
        top: list[ft.Control] = [tick, ft.Column(names, spacing=0, expand=True)]
        parts: list[ft.Control] = [ft.Row(top, spacing=4)]
        if page.accepted:
            if change.before is not None:
                (parts if self._shell.compact else top).append(diff_summary(page.diff))
            if change.contradicts:
                parts.append(
                    banner(
                        ft.Icons.WARNING_AMBER, "The model flagged a contradiction. Nothing is overwritten."
                    )
                )
            if page.diff.lines:
                parts.append(diff_view(page.diff))
            if page.properties:
                parts.append(quiet(f"Also sets these properties: {', '.join(page.properties)}."))
        column = ft.Column(parts, spacing=8, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
        return identified(f"proposal-{change.slug}", ft.Container(column, padding=ft.Padding.only(top=8)))
