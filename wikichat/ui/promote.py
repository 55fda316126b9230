"""The dialog that saves an answer as a wiki page."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.promoting import Promoting, as_tags, slugify
from wikichat.controller.tasks import describe
from wikichat.model.chat import Chat
from wikichat.model.filing import NameTakenError, PageForm
from wikichat.model.page import PAGE_TYPES
from wikichat.ui.widgets import banner, chip, quiet, text_field

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell


class PromoteDialog:
    def __init__(self, shell: Shell, job: Promoting, form: PageForm) -> None:
        self._shell = shell
        self._job = job
        self._type = form.type
        self._saving = self._slug_is_typed = False
        save = shell.on(self._save)
        self._title = text_field("Title", form.title, on_change=shell.on(self._title_typed), on_submit=save)
        self._title.autofocus = not shell.device.is_phone
        self._slug = text_field(
            "File name",
            form.slug,
            prefix=quiet("wiki/", 16),
            suffix=quiet(".md", 16),
            on_change=shell.on(self._slug_typed),
            on_submit=save,
        )
        self._tags = text_field("Tags", ", ".join(form.tags), on_submit=save)
        self._types = ft.Row(self._type_chips(), wrap=True, spacing=6, run_spacing=0 if shell.compact else 6)
        self._private = ft.Checkbox(
            "Keep private: it drew on a private page", form.private, visible=form.private
        )
        self._notice = ft.Container(visible=False)

    @classmethod
    async def open(cls, shell: Shell, chat: Chat, node_id: str) -> None:
        job = Promoting(shell.app, chat, node_id)
        cls(shell, job, await job.suggestion())._show()

    def _show(self) -> None:
        fields: list[ft.Control] = [
            self._title,
            self._slug,
            self._notice,
            self._types,
            self._tags,
            self._private,
        ]
        form = ft.Column(fields, tight=True, spacing=16, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
        self._shell.popups.dialog(
            "Create a wiki page from this answer?" if not self._shell.compact else "Save as wiki page",
            ft.Container(form, padding=ft.Padding.only(top=6)),
            self._shell.popups.cancel_button(),
            ft.FilledButton("Create page", on_click=self._shell.on(self._save)),
            width=520,
        )

    def _type_chips(self) -> list[ft.Control]:
        return [
            chip(kind.capitalize(), self._shell.on(self._choose_type, kind), chosen=kind == self._type)
            for kind in PAGE_TYPES
        ]

    def _choose_type(self, kind: str) -> None:
        self._type = kind
        self._types.controls = self._type_chips()
        self._types.update()

    def _title_typed(self) -> None:
        if not self._slug_is_typed:
            self._set_slug(slugify(self._title.value, fallback=""))

    def _slug_typed(self) -> None:
        self._slug_is_typed = bool(self._slug.value)
        self._notify(None)

    def _set_slug(self, slug: str) -> None:
        self._slug.value = slug
        self._slug.update()
        self._notify(None)

    def _notify(self, notice: ft.Control | None) -> None:
        if notice or self._notice.visible:
            self._notice.content, self._notice.visible = notice, bool(notice)
            self._notice.update()

    async def _save(self, append: bool = False, slug: str = "") -> None:
        if self._saving:
            return
        tags, private = as_tags(self._tags.value), bool(self._private.value)
        form = PageForm(self._title.value, slug or self._slug.value, self._type, tags, private)
        self._saving = True
        try:
            page = await self._job.save(form, append=append)
        except NameTakenError as error:
            self._notify(self._name_taken(error))
        except Exception as error:  # A toast would be hidden by the dialog.
            self._notify(banner(ft.Icons.ERROR_OUTLINE, describe(error), error=True))
        else:
            self._shell.popups.close()
            verb = "Saved as" if page.before is None else "Added to"
            self._shell.popups.toast(f"{verb} {page.path}", "Undo", self._job.undo)
        finally:
            self._saving = False

    def _name_taken(self, error: NameTakenError) -> ft.Control:
        rename = f"Save as {error.free_slug}" if len(error.free_slug) < 24 else "Save with a number"
        notice = banner(
            ft.Icons.INFO_OUTLINE,
            error.message,
            ft.TextButton("Append to it", on_click=self._shell.on(self._save, append=True)),
            ft.TextButton(rename, on_click=self._shell.on(self._save, slug=error.free_slug)),
        )
        notice.bgcolor = ft.Colors.SURFACE_CONTAINER_HIGH  # It has to show against the raised dialog.
        return notice
