"""The screen that brings in history from ChatGPT, Claude or Open WebUI."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.importing import Importing, Omission, contents, omissions
from wikichat.controller.wording import counted
from wikichat.ui.file_choice import FileChooser
from wikichat.ui.screen import Screen
from wikichat.ui.steps import button_row, figure_row, page_title, progress_bar
from wikichat.ui.theme import INK
from wikichat.ui.widgets import DOUBLE_TAP_SECONDS, Region, banner, gutter, quiet, section_label, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

LINES_SHOWN = 100
WHERE_TO_EXPORT = {
    "ChatGPT": "Settings › Data controls › Export data",
    "Claude": "Settings › Privacy › Export data",
    "Open WebUI": "Settings › Data controls › Export chats",
}


class ImportScreen(Screen):
    route = "/import"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._job = Importing.of(self.app)
        self._job.in_view = True
        self._chooser = FileChooser(shell)
        self._typed = ""
        self._bar = progress_bar(0)
        self.watch(self._job.changed, self.rebuild)
        self.watch(self._job.progressed, self._show_progress)

    def dispose(self) -> None:
        super().dispose()
        self._job.in_view = False
        if self._job.stage != "importing":
            self._job.cancel()
            self._chooser.discard()

    def build(self) -> ft.Control:
        stages = {"choosing": self._choosing, "counted": self._counts, "done": self._outcome}
        parts = stages.get(self._job.stage, self._working)()
        if self._job.error:
            parts.insert(2, banner(ft.Icons.ERROR_OUTLINE, self._job.error, error=True))
        side = max(gutter(self.width), 20)
        body = ft.ListView(parts, spacing=16, padding=ft.Padding(side, 32, side, 48), expand=True)
        return self.frame(self.header("Import history"), body)

    def _choosing(self) -> list[ft.Control]:
        on = self.shell.on
        buttons: list[ft.Control] = [ft.FilledButton("Choose a file", on_click=on(self._choose_file))]
        if not self.shell.page.web and not self.shell.device.is_phone:
            buttons.append(ft.TextButton("Choose a folder", on_click=on(self._choose_folder)))
        parts: list[ft.Control] = [
            page_title("Bring your chats with you"),
            quiet(
                "Choose the export as you downloaded it. Every branch comes along, ready to search and to "
                "continue, and nothing leaves this device. A later export adds only what is new.",
                16,
            ),
            button_row(*buttons),
        ]
        if self.shell.page.web:
            parts.append(self._path_field())
        parts.append(ft.Container(section_label("Where to get an export"), padding=ft.Padding.only(top=20)))
        for app, place in WHERE_TO_EXPORT.items():
            parts.append(
                ft.Column([ft.Text(app, size=15, weight=ft.FontWeight.W_600), quiet(place, 14)], spacing=0)
            )
        return parts

    def _path_field(self) -> ft.Control:
        """A browser cannot choose a folder, and copies a file before the app can read it."""
        field = text_field(
            "Or the path to it", self._typed, hint_text="A ZIP, folder or JSON file", expand=True
        )

        async def count() -> None:
            self._typed = field.value
            await self._job.count_typed(field.value)

        field.on_submit = self.shell.on(count)
        return ft.Row([field, ft.OutlinedButton("Open", on_click=self.shell.on(count))])

    def _working(self) -> list[ft.Control]:
        importing = self._job.stage == "importing"
        self._bar = progress_bar(self._job.share)
        return [
            page_title("Importing…" if importing else "Counting chats…"),
            quiet(
                "You can leave this screen, and it will go on." if importing else self._job.export.name, 16
            ),
            self._bar,
            self._late_buttons(ft.OutlinedButton("Cancel", on_click=self.shell.on(self._job.cancel))),
        ]

    def _counts(self) -> list[ft.Control]:
        job, report = self._job, self._job.report
        parts = [page_title(job.export.name), quiet(f"{contents(report)}.", 16)]
        parts.append(self._figures("new", "to update", "up to date", "to skip"))
        if report.deleted_here:
            label = f"Bring back {counted(report.deleted_here, 'deleted chat')}"
            parts.append(ft.Checkbox(label, job.bring_back, on_change=self.shell.on(self._toggle_bring_back)))
        start = ft.FilledButton(
            f"Import {counted(job.wanted, 'chat')}" if job.wanted else "Nothing new to import",
            on_click=self.shell.on(lambda: self.shell.run(self._import())),
            disabled=not job.wanted,
        )
        parts.append(
            button_row(start, ft.TextButton("Choose another", on_click=self.shell.on(job.start_over)))
        )
        return [*parts, *self._omissions()]

    def _outcome(self) -> list[ft.Control]:
        report = self._job.report
        if report.cancelled:
            title, detail = "Import cancelled", "What came in stays. Import the export again to get the rest."
        else:
            title = f"Imported {counted(report.added + report.updated, 'chat')}"
            detail = f"New chats are in the chat list, in a folder named after {' or '.join(report.sources)}."
        return [
            page_title(title),
            quiet(detail, 16),
            self._figures("added", "updated", "unchanged", "skipped"),
            self._late_buttons(
                ft.FilledButton("Done", on_click=self.shell.on(self.shell.close, self)),
                ft.TextButton("Import another", on_click=self.shell.on(self._job.start_over)),
            ),
            *self._omissions(),
        ]

    def _late_buttons(self, *buttons: ft.Control) -> ft.Control:
        """They appear where the last click was, so they wait out the second half of a double click."""
        row = Region(button_row(*buttons), disabled=True)

        async def enable() -> None:
            row.disabled = False
            row.refresh()

        self.app.tasks.soon(row, DOUBLE_TAP_SECONDS, enable)
        return row

    def _figures(self, *labels: str) -> ft.Control:
        report = self._job.report
        numbers = (report.added, report.updated, report.unchanged, len(report.skipped))
        figures = ((f"{number:,}", label) for number, label in zip(numbers, labels, strict=True))
        return figure_row(*figures)

    def _omissions(self) -> list[ft.Control]:
        groups = omissions(self._job.report)
        if not groups:
            return []
        label = ft.Container(section_label("Left out"), padding=ft.Padding.only(top=20))
        return [label, ft.Column([self._omission(group) for group in groups], spacing=0)]

    def _omission(self, group: Omission) -> ft.Control:
        shown = "\n".join(group.lines[:LINES_SHOWN])
        rest = len(group.lines) - LINES_SHOWN
        parts: list[ft.Control] = [quiet(f"{shown}\nand {rest:,} more" if rest > 0 else shown, 14)]
        if rest > 0:
            copy = self.shell.on(self.shell.copy, "\n".join(group.lines))
            parts.append(ft.TextButton("Copy the whole list", on_click=copy))
        return ft.ExpansionTile(
            ft.Text(group.heading, size=15, color=INK),
            controls=parts,
            expanded=len(group.lines) <= 5,
            tile_padding=ft.Padding.all(0),
            controls_padding=ft.Padding.only(bottom=12),
            expanded_alignment=ft.Alignment.TOP_LEFT,
            expanded_cross_axis_alignment=ft.CrossAxisAlignment.START,
            shape=ft.RoundedRectangleBorder(),
        )

    def _show_progress(self) -> None:
        self._bar.value = self._job.share
        self.view.refresh(self._bar)

    def _toggle_bring_back(self) -> None:
        self._job.bring_back = not self._job.bring_back
        self.rebuild()

    async def _choose_file(self) -> None:
        if export := await self._chooser.choose(["zip", "json"]):
            await self._job.count(export)

    async def _choose_folder(self) -> None:
        await self._job.count_typed(await ft.FilePicker().get_directory_path() or "")

    async def _import(self) -> None:
        await self._job.run()
        if self._job.stage == "done" or not self._job.in_view:
            self._chooser.discard()
