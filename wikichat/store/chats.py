"""The chats of one vault. Safe to use from any thread, and from several processes at once."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterable
from datetime import date

from wikichat.formats.chat_file import ChatFile
from wikichat.formats.names import name_key, spelt_as_in
from wikichat.formats.rescue import with_dropped
from wikichat.model.chat import DEFAULT_FOLDERS, Chat, ChatEntry
from wikichat.model.errors import WikichatError
from wikichat.model.notice import Notice
from wikichat.model.progress import Problem, Progress, Refreshed, no_progress
from wikichat.model.search import SearchHit
from wikichat.model.trash import TrashItem
from wikichat.model.tree import MessageNode
from wikichat.store.chat_access import Access, no_such_chat
from wikichat.store.chat_files import IN_THE_CLOUD, Opened
from wikichat.store.chat_folders import ChatFolders
from wikichat.store.chat_intake import Intake
from wikichat.store.chat_moves import Moves
from wikichat.store.chat_scan import Scanner
from wikichat.store.chat_search import Filters, search
from wikichat.store.chat_shelf import Shelf, describe, tidy
from wikichat.store.checkpoints import Checkpoints
from wikichat.store.files import half_written, sync_folder, writing
from wikichat.store.vault import Vault

IMPORT_BATCH = 200


class ChatStore:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._shelf = Shelf(vault, self._refill)
        self._intake = Intake(self._shelf)
        self._scanner = Scanner(self._shelf, self._intake)
        self._index, self._files, self._lock = self._shelf.index, self._shelf.files, self._shelf.lock
        self._folders = ChatFolders(vault.chats)
        self._access = Access(self._shelf, self._intake, self._folders)
        self._moves = Moves(self._shelf, self._access, self._folders)

    def ensure_folders(self) -> None:
        """Make the inbox, and the other folders that every vault has."""
        with writing("make the chats folder"):
            for folder in DEFAULT_FOLDERS:
                (self._vault.chats / self._folders.named(folder)).mkdir(parents=True, exist_ok=True)

    def recover(self) -> None:
        """Clear away what a crash left half written, and finish a move that it cut short."""
        folders = [
            self._shelf.saved.folder,
            self._vault.chats,
            *(self._vault.chats / f for f in self._folders.all()),
        ]
        litter = [file for folder in folders for file in half_written(folder)]
        if not litter and not self._moves.unfinished():
            return
        # No save is under way while we hold the lock.
        with contextlib.suppress(OSError, WikichatError), self._lock:
            for file in litter:
                file.unlink(missing_ok=True)
            self._moves.finish()

    def refresh(self, progress: Progress = no_progress) -> Refreshed:
        """Index what has changed, and merge any conflict copies."""
        return self._scanner.refresh(progress)

    def refresh_chat(self, chat_id: str) -> None:
        """`refresh` for one chat, without looking at the files of the others."""
        try:
            path = self.path_of(chat_id)
        except WikichatError:  # Its id may be about to pass to a copy.
            self.refresh()
        else:
            self._scanner.refresh_chat(path)

    def is_own_write(self, path: str) -> bool:
        """Whether this file is just as this store has saved it since the last refresh."""
        signature = self._files.signature(path)
        return signature is not None and signature[:2] == self._shelf.own_writes.get(path)

    def check_index(self) -> bool:
        """Whether it was sound. If not, it has been rebuilt."""
        return self._index.database.check()

    def close(self) -> None:
        self._index.database.close()

    def entries(
        self, folder: str | None = None, pinned_only: bool = False, limit: int | None = None
    ) -> list[ChatEntry]:
        """Pinned first, then newest."""
        return self._index.entries(folder, pinned_only, limit)

    def folders(self) -> list[str]:
        """The inbox first, the archive last, and the rest by name."""
        names = dict.fromkeys([*self._folders.all(), *self.folder_counts()])
        ends = {DEFAULT_FOLDERS[0]: -1, DEFAULT_FOLDERS[-1]: 1}
        return sorted(names, key=lambda name: (ends.get(name, 0), name_key(name)))

    def folder_called(self, typed: str) -> str:
        """As it is spelt on disk, whatever case or slashes it was typed with."""
        return spelt_as_in(self.folder_counts(), typed.replace("\\", "/").strip("/ ")) or typed

    def folder_counts(self) -> dict[str, int]:
        """Of those that hold a chat. Finding the empty ones would list every file after each save."""
        return self._index.folder_counts()

    def models(self) -> list[str]:
        return self._index.models()

    def chats_citing(self, pages: Iterable[str]) -> list[ChatEntry]:
        return self._index.citing(pages)

    def search(
        self,
        query: str,
        *,
        folder: str | None = None,
        since: date | None = None,
        until: date | None = None,
        model: str | None = None,
        limit: int = 50,
    ) -> list[SearchHit]:
        """Best first. `since` and `until` are local days, and both are included."""
        return search(self._index, query, Filters(folder, since, until, model), limit)

    def problems(self) -> list[Problem]:
        return self._intake.problems + self._index.problems()

    def evicted(self) -> list[Problem]:
        """The chats that iCloud has left only a placeholder for, which a rescan does not see."""
        return [
            Problem(f"chats/{folder}/{placeholder.stem[1:]}", *IN_THE_CLOUD)
            for folder in self._folders.all()
            for placeholder in (self._vault.chats / folder).glob(".*.md.icloud")
        ]

    def load(self, chat_id: str) -> Chat:
        return self._access.open(chat_id).chat

    def path_of(self, chat_id: str) -> str:
        return self._access.open(chat_id).path

    def create(self, chat: Chat) -> Chat:
        with self._lock:
            path, chat = self._access.place(chat)
            return self._shelf.save(path, ChatFile(chat)).chat

    def create_many(self, chats: Iterable[Chat]) -> None:
        remaining = iter(chats)
        while batch := list(itertools.islice(remaining, IMPORT_BATCH)):
            with self._lock:
                made: list[Opened] = []
                try:
                    for chat in {chat.id: chat for chat in batch}.values():
                        path, chat = self._access.place(tidy(chat, list(chat.nodes)))
                        made.append(self._files.write(path, ChatFile(chat), flush_folder=False))
                finally:
                    for folder in {(self._vault.root / opened.path).parent for opened in made}:
                        sync_folder(folder)
                    self._index.put([describe(opened) for opened in made])

    def update(self, chat_id: str, change: Callable[[Chat], Chat]) -> Chat:
        """Apply `change` to the chat as its file now has it: again, if another program gets in between."""
        return self._access.patiently(
            lambda: self._access.apply(self._access.open(chat_id, exact=True), change)
        )

    def save_answer(self, known: Chat, answer: MessageNode, *, follow: bool = True) -> Chat:
        """Save an answer, or more of one, whatever has happened to the file since it held `known`.

        If this raises, the answer has been set aside, and `Checkpoints.recover` will save it.
        """
        try:
            return self._access.save_answer(known, answer, follow, patient=True)
        except WikichatError:
            with contextlib.suppress(OSError, WikichatError):
                Checkpoints(self._vault).set_aside(known, answer)
            raise

    def save_recovered(self, known: Chat, answer: MessageNode) -> Chat:
        """`save_answer` for one that is safe elsewhere, and so need not wait for the file."""
        return self._access.save_answer(known, answer, follow=True, patient=False)

    def move(self, chat_id: str, folder: str) -> Chat:
        return self._moves.move(chat_id, folder)

    def delete(self, chat_id: str) -> TrashItem:
        """Move the file to the trash, with any messages that were waiting to be restored."""
        with self._lock:
            with contextlib.suppress(WikichatError):  # A file that cannot be read or written can still go.
                self._access.apply(self._access.open(chat_id, exact=True), self._restored)
            row = self._index.of_chat(chat_id)
            if row is None or not os.path.lexists(self._vault.root / row.path):
                raise no_such_chat(chat_id)
            item = self._shelf.trash.put(self._vault.root / row.path, row.title, chat_id)
            self._shelf.saved.forget(chat_id)
            self._shelf.unlist(row.path)
        return item

    def restore(self, item: TrashItem) -> None:
        with self._lock:
            self._intake.index_file(self._shelf.trash.restore(item))

    def notices(self) -> list[Notice]:
        return self._index.notices()

    def notice(self, chat_id: str) -> Notice | None:
        return next((notice for notice in self.notices() if notice.chat == chat_id), None)

    def dismiss(self, chat_id: str) -> None:
        """Clear a notice's news, and tidy a file that a tool has merged. Dropped messages stay on offer."""
        with contextlib.suppress(WikichatError), self._lock:
            opened = self._access.open(chat_id, exact=True)
            if opened.file.merged:
                self._shelf.save(opened.path, opened.file, opened)
        self._index.set_news(chat_id, "")

    def dropped(self, chat_id: str) -> list[MessageNode]:
        """The messages that this device saved, and that have left the file without being deleted."""
        with self._lock:
            return self._shelf.dropped(self.load(chat_id))

    def restore_dropped(self, chat_id: str) -> Chat:
        return self.update(chat_id, self._restored)

    def discard_dropped(self, chat_id: str) -> None:
        with self._lock, writing("discard the messages"):
            opened = self._access.open(chat_id, exact=True)
            self._shelf.saved.reconcile(opened.file, discard=True)
            self._index.put([describe(opened)])

    def _restored(self, chat: Chat) -> Chat:
        return with_dropped(chat, self._shelf.saved.read(chat.id))

    def _refill(self) -> None:
        self._intake.catch_up(self._index.stamps())
