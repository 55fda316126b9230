"""What the chat list shows: the top of each folder, so that its cost does not grow with the vault."""

import asyncio
from typing import NamedTuple

from wikichat.controller.app import App
from wikichat.model.chat import ARCHIVE, INBOX, ChatEntry
from wikichat.model.notice import Notice

PINNED = "/pinned"
"""The section of pinned chats. No folder can have this name."""
FIRST_ROWS = 12
MORE_ROWS = 50
# The section above the folders has the plain word "Pinned".
FOLDER_TITLES = {"pinned": "Pinned folder", "chatgpt": "ChatGPT", "open-webui": "Open WebUI"}


class Section(NamedTuple):
    key: str
    title: str
    folded: bool
    entries: list[ChatEntry]
    has_more: bool
    total: int | None = None


class ChatList:
    def __init__(self, app: App) -> None:
        self._app = app
        self._chats = app.workspace.chats
        self._limits: dict[str, int] = {}

    async def sections(self) -> list[Section]:
        return await asyncio.to_thread(self._sections)

    async def notices(self) -> list[Notice]:
        return await asyncio.to_thread(self._chats.notices)

    def toggle(self, key: str) -> None:
        self._limits.pop(key, None)
        self._app.remember(f"folder:{key}", "open" if self._folded(key) else "folded")

    def show_more(self, key: str) -> None:
        self._limits[key] = self._limits.get(key, FIRST_ROWS) + MORE_ROWS

    def _folded(self, key: str) -> bool:
        return (self._app.recall(f"folder:{key}") or ("folded" if key == ARCHIVE else "open")) == "folded"

    def _sections(self) -> list[Section]:
        counts = self._chats.folder_counts()
        in_order = sorted(counts, key=lambda folder: (folder != INBOX, folder == ARCHIVE, folder.casefold()))
        pinned = (
            [self._section(PINNED, "Pinned", None)] if self._chats.entries(pinned_only=True, limit=1) else []
        )
        return pinned + [self._section(folder, folder_title(folder), counts[folder]) for folder in in_order]

    def _section(self, key: str, title: str, total: int | None) -> Section:
        if self._folded(key):
            return Section(key, title, True, [], False, total)
        limit, folder = self._limits.get(key, FIRST_ROWS), None if key == PINNED else key
        entries = self._chats.entries(folder=folder, pinned_only=key == PINNED, limit=limit + 1)
        return Section(key, title, False, entries[:limit], len(entries) > limit, total)


def folder_title(folder: str) -> str:
    if folder in FOLDER_TITLES:
        return FOLDER_TITLES[folder]
    title = folder.replace("-", " ").replace("/", " / ") or "Unfiled"
    return title[0].upper() + title[1:]
