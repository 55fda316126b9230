"""Choosing the vault to open: by browsing, by a typed path, or by starting a new one."""

import asyncio
from pathlib import Path

from wikichat.controller.app import App
from wikichat.store import folders
from wikichat.store.folders import Listing


class VaultChoice:
    def __init__(self, app: App) -> None:
        self._app = app
        self._at = app.workspace.vault.root.parent if app.has_vault else Path("~").expanduser()

    @property
    def current(self) -> Path | None:
        return self._app.workspace.vault.root if self._app.has_vault else None

    @property
    def recent(self) -> list[Path]:
        return [path for path in map(Path, self._app.settings.recent_vaults) if path != self.current]

    async def browse(self, typed: str = ".") -> Listing:
        listing = await asyncio.to_thread(folders.list_folder, folders.typed_folder(typed, self._at))
        self._at = listing.folder
        return listing

    async def checked(self, typed: str) -> Path:
        """The folder that `typed` names, if it can be a vault."""
        folder = folders.typed_folder(typed, self._at)
        await asyncio.to_thread(folders.refuse_if_too_wide, folder)
        await asyncio.to_thread(folders.check_access, folder)
        return folder

    async def open(self, typed: str) -> None:
        await self._app.open_vault(await self.checked(typed))

    async def suggestion(self) -> str:
        return str(await asyncio.to_thread(folders.place_for_new_wiki))

    async def create(self, typed: str) -> None:
        folder = folders.typed_folder(typed, Path(await self.suggestion()).parent)
        await asyncio.to_thread(folders.refuse_if_too_wide, folder)
        await asyncio.to_thread(folders.make_wiki, folder)
        await self._app.open_vault(folder)

    async def open_own(self, documents: str) -> None:
        """The wiki in the app's own storage on a phone, which is made the first time."""
        await self.create(str(Path(documents, folders.NEW_WIKI)))

    async def forget(self, path: Path) -> None:
        await self._app.change_settings(lambda settings: settings.without_vault(str(path)))
