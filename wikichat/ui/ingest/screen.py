"""Ingest, stage by stage: source, estimate, progress, review, and what was done."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.ingesting import Ingesting
from wikichat.controller.receipt import dollars
from wikichat.controller.wording import counted, short_model
from wikichat.model.chat import Chat
from wikichat.model.filing import PageChange
from wikichat.ui import routes
from wikichat.ui.ingest.review import ReviewList
from wikichat.ui.ingest.sources import forget_drafts, source_choices, thread_choices
from wikichat.ui.screen import Screen
from wikichat.ui.steps import button_row, figure_row, page_title, progress_bar
from wikichat.ui.theme import ACCENT, HAIRLINE
from wikichat.ui.widgets import banner, empty_state, gutter, one_line, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell


class IngestScreen(Screen):
    route = "/ingest"

    def __init__(self, shell: Shell, chat: Chat | None) -> None:
        super().__init__(shell)
        self._job = Ingesting.of(self.app, chat)
        self._job.in_view = True
        self._review = ReviewList(shell, self._job, self._changed)
        self._list = ft.ListView()
        self._footer = ft.Container()
        self._listed_at = ""
        self.watch(self._job.changed, self._changed)
        self.watch(self.app.settings_changed, self._settings_changed)

    async def load(self) -> None:
        if self._job.stage == "choosing" and not self._job.needs_model:
            await self._job.open_chat()

    def dispose(self) -> None:
        super().dispose()
        self._job.in_view = False
        if self._job.stage == "opening":
            self._job.cancel()

    def build(self) -> ft.Control:
        header = self.header("Ingest into the wiki")
        if self._job.needs_model and self._job.stage == "choosing":
            self._listed_at = ""
            connect = ft.FilledButton(
                "Connect a model", on_click=self.shell.on(routes.open_settings, self.shell)
            )
            detail = (
                "A model reads the source and proposes pages. Saving an answer as a page works without one."
            )
            return self.frame(
                header, empty_state(ft.Icons.AUTO_STORIES_OUTLINED, "Ingest needs a model", detail, connect)
            )
        side = max(gutter(self.width), 20)
        self._list = ft.ListView(spacing=16, padding=ft.Padding(side, 32, side, 48), expand=True)
        top_line = ft.Border.only(top=ft.BorderSide(1, HAIRLINE))
        self._footer = ft.Container(padding=ft.Padding(side, 10, side, 10), border=top_line)
        self._fill()
        return self.frame(header, self._list, self._footer)

    def _changed(self) -> None:
        """Within a stage the list stays, and so does the place that it is scrolled to."""
        if self._listed_at == self._job.stage:
            self._fill()
            self.view.refresh()
        else:
            self.rebuild()

    def _settings_changed(self) -> None:
        if self._job.stage == "choosing":
            self.rebuild()
            self.shell.run(self.load())

    def _fill(self) -> None:
        job = self._job
        stages = {
            "choosing": self._choosing,
            "ready": self._ready,
            "review": self._reviewing,
            "done": self._done,
        }
        still_ready = job.stage == "opening" and job.chat and job.estimate.parts
        parts = self._ready() if still_ready else stages.get(job.stage, self._working)()
        if job.error:
            parts.insert(2, banner(ft.Icons.ERROR_OUTLINE, job.error, error=True))
        self._list.controls, self._listed_at = parts, job.stage
        self._footer.visible = job.stage == "review" and bool(job.review)
        self._footer.content = self._decision() if self._footer.visible else None

    def _choosing(self) -> list[ft.Control]:
        job = self._job
        if job.chat or job.has_source:
            another = ft.TextButton("Choose another source", on_click=self.shell.on(job.start_over))
            retry = self.shell.on(lambda: job.open_chat() if job.chat else job.choose_model(job.model))
            actions = button_row(ft.FilledButton("Try again", on_click=retry), self._model_button(), another)
            return [page_title(job.title), quiet("Nothing has been sent yet.", 16), actions]
        return [
            page_title("Turn a source into pages"),
            quiet("A model reads it and proposes new pages and additions. You review each one first.", 16),
            *source_choices(self.shell, job),
        ]

    def _model_button(self) -> ft.Control:
        current = self._job.model or self._job.estimate.model
        return ft.TextButton(
            "Change model",
            on_click=self.shell.on(routes.pick_model, self.shell, current, self._job.choose_model),
        )

    def _ready(self) -> list[ft.Control]:
        job, estimate = self._job, self._job.estimate
        unread = estimate.parts - estimate.parts_done
        label = (
            "Review the pages" if not unread else "Go on reading" if estimate.parts_done else "Start reading"
        )
        if estimate.filed_as:
            label = "Read it again"
            detail = (
                f"This source is in the wiki already, as “{estimate.filed_as}”. "
                f"Reading it again sends all of it to {short_model(estimate.model)}."
            )
        elif estimate.parts_done:
            detail = (
                f"{estimate.parts_done} of {counted(estimate.parts, 'part')} are read, and cost nothing more."
            )
        else:
            detail = f"It will be sent to {short_model(estimate.model)}, with related pages of your wiki."
        parts = [page_title(job.title), quiet(detail, 16), *thread_choices(self.shell, job)]
        if job.warning:
            parts.append(banner(ft.Icons.WARNING_AMBER, job.warning))
        if unread:
            parts.append(
                figure_row(
                    (f"{unread:,}", "part to read" if unread == 1 else "parts to read"),
                    (_about(estimate.prompt_tokens), "tokens sent"),
                    (_about(estimate.reply_tokens), "tokens written"),
                )
            )
        actions: list[ft.Control] = [
            ft.FilledButton(label, on_click=self.shell.on(self._read, fresh=bool(estimate.filed_as))),
            self._model_button(),
        ]
        if not job.chat:
            actions.append(ft.TextButton("Choose another source", on_click=self.shell.on(job.start_over)))
        return [*parts, button_row(*actions)]

    def _read(self, fresh: bool = False) -> None:
        self.shell.run(self._job.read(fresh))

    def _working(self) -> list[ft.Control]:
        job = self._job
        if job.stage == "applying":
            return [page_title(job.title), quiet("Changing the pages…", 16), progress_bar(None)]
        done, total = job.progress
        title, detail, share = "Opening the source…", "Nothing is sent to a model yet.", None
        if job.stage == "reading":
            part = f" part {min(done + 1, total)} of {total}" if total > 1 else ""
            title, detail = job.title, f"Reading{part}… You can leave this screen, and it will go on."
            share = done / total if done else None
        cancel = ft.OutlinedButton("Cancel", on_click=self.shell.on(job.cancel))
        return [page_title(title), quiet(detail, 16), progress_bar(share), button_row(cancel)]

    def _reviewing(self) -> list[ft.Control]:
        job = self._job
        if not job.review:
            again = ft.TextButton("Read it again", on_click=self.shell.on(self._read, fresh=True))
            detail = f"The wiki has all that the model found in “{job.title}”."
            return [page_title("Nothing new"), quiet(detail, 16), button_row(self._done_button(), again)]
        detail = f"From “{job.title}”. Untick any page that you do not want."
        if job.usage.tokens:
            cost = f" and {dollars(job.usage.cost)}" if job.usage.cost else ""
            detail += f" Reading took {counted(job.usage.tokens, 'token')}{cost}."
        return [
            page_title(f"Review {counted(len(job.review), 'page')}"),
            quiet(detail, 16),
            *self._review.controls(),
        ]

    def _decision(self) -> ft.Control:
        accepted = len(self._job.accepted)
        buttons: list[ft.Control] = [
            ft.TextButton("Discard", on_click=self.shell.on(self._discard)),
            ft.FilledButton(
                f"Apply {counted(accepted, 'page')}",
                on_click=self.shell.on(self._apply),
                disabled=not accepted,
            ),
        ]
        again = ft.TextButton("Read again", on_click=self.shell.on(self._read, fresh=True))
        return ft.Row([again, ft.Container(expand=True), *buttons], spacing=4)

    async def _apply(self) -> None:
        await self._job.apply()
        if self._job.stage == "done" and not self._job.chat:
            forget_drafts(self.shell)

    async def _discard(self) -> None:
        self._job.start_over()
        await self.shell.close(self)

    def _done_button(self) -> ft.Control:
        return ft.FilledButton("Done", on_click=self.shell.on(self._discard))

    def _done(self) -> list[ft.Control]:
        job = self._job
        return [
            page_title(f"{counted(len(job.accepted), 'page')} written"),
            quiet("The index and the log are up to date, and your next questions can draw on them.", 16),
            button_row(
                self._done_button(),
                ft.TextButton("Undo", on_click=self.shell.on(job.undo)),
                ft.TextButton("Ingest another", on_click=self.shell.on(job.start_over)),
            ),
            ft.Column(list(map(self._written, job.accepted)), spacing=0),
        ]

    def _written(self, page: PageChange) -> ft.Control:
        icon = ft.Icon(ft.Icons.DESCRIPTION_OUTLINED, size=18, color=ACCENT)
        return ft.Container(
            ft.Row(
                [icon, one_line(page.title, expand=True), quiet("new" if page.before is None else "added to")]
            ),
            height=48,
            border=ft.Border.only(top=ft.BorderSide(1, HAIRLINE)),
            ink=True,
            on_click=self.shell.on(routes.open_page, self.shell, page.path),
        )


def _about(tokens: int) -> str:
    """To two figures, as befits an estimate."""
    rounded = round(tokens, 2 - len(str(tokens)))
    if rounded >= 1_000_000:
        return f"~{rounded / 1_000_000:g}M"
    return f"~{rounded // 1000}k" if rounded >= 10_000 else f"~{rounded:,}"
