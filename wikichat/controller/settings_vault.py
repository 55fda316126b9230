"""The vault half of Settings: the folders that no model may see, and the check-up."""

import asyncio
from pathlib import PurePosixPath

from wikichat.controller.app import App
from wikichat.model.health import Check
from wikichat.services.doctor import examine


class VaultSettings:
    def __init__(self, app: App) -> None:
        self._app = app
        self._workspace = app.workspace

    async def excluded(self) -> tuple[str, ...]:
        return await asyncio.to_thread(self._workspace.pages.excluded_folders)

    async def excludable(self) -> list[str]:
        """Each folder with pages in it or below it, unless it is already covered."""

        def gather() -> list[str]:
            pages = self._workspace.pages
            direct = {PurePosixPath(entry.folder) for entry in pages.entries()}
            names = {str(each) for folder in direct for each in (folder, *folder.parents)} - {"."}
            covered = tuple(f"{folder}/" for folder in pages.excluded_folders())
            return sorted((name for name in names if not f"{name}/".startswith(covered)), key=str.casefold)

        return await asyncio.to_thread(gather)

    async def set_excluded(self, folder: str, excluded: bool) -> None:
        others = set(await self.excluded()) - {folder}
        await asyncio.to_thread(
            self._workspace.pages.set_excluded_folders, others | {folder} if excluded else others
        )
        self._app.pages_changed.emit()

    async def examine(self) -> list[Check]:
        checks = await examine(self._workspace.chats, self._workspace.pages, self._app.models)
        # Looking refreshes both indexes, and may rebuild them.
        self._app.chats_changed.emit()
        self._app.pages_changed.emit()
        return checks
