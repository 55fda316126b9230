"""Getting at a chat by its id, while other programs rename, empty, replace or delete its file."""

import contextlib
import itertools
import time
from collections.abc import Callable
from dataclasses import replace

from wikichat.formats.chat_file import ChatFile, with_chat
from wikichat.formats.chat_reader import UnavailableError
from wikichat.formats.rescue import with_answer
from wikichat.model.chat import Chat
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.model.tree import MessageNode, new_id
from wikichat.store.chat_files import (
    MissingError,
    Opened,
    OvertakenError,
    folder_of,
    milliseconds,
    name_stem,
)
from wikichat.store.chat_folders import ChatFolders
from wikichat.store.chat_intake import Intake
from wikichat.store.chat_shelf import Shelf

PATIENCE_SECONDS = 2.0
"""How long a save waits for a file that another program has emptied or taken away."""
RETRY_SECONDS = 0.05
RECREATED = "This chat’s file was deleted while an answer was being written, so it has been put back."


class Access:
    def __init__(self, shelf: Shelf, intake: Intake, folders: ChatFolders) -> None:
        self._shelf, self._intake, self._folders = shelf, intake, folders
        self._vault, self._index, self._files, self._lock = shelf.vault, shelf.index, shelf.files, shelf.lock

    def save_answer(self, known: Chat, answer: MessageNode, follow: bool, patient: bool) -> Chat:
        def change(chat: Chat) -> Chat:
            nodes = known.nodes
            if answer.parent not in chat.nodes:
                nodes = {node.id: node for node in self._shelf.saved.read(chat.id)} | dict(nodes)
            return with_answer(chat, answer, nodes, follow)

        def attempt() -> Chat:
            return self.apply(self.open(known.id, exact=True), change)

        if patient:
            with contextlib.suppress(NotFoundError):
                return self.patiently(attempt, NotFoundError)
        with self._lock:
            with contextlib.suppress(NotFoundError):
                return attempt()
            return self._save_deleted(known, change)

    def open(self, chat_id: str, *, exact: bool = False) -> Opened:
        for searched in (False, True):
            if row := self._index.of_chat(chat_id):
                try:
                    opened = self._files.open(row.path, chat_id, exact=exact)
                    if opened.declared in (row.declared, chat_id):
                        return opened
                except UnavailableError as error:
                    raise UnavailableError(
                        f"{row.path} is not available. {error.message}", error.next_step
                    ) from error
                except MissingError:
                    if searched:
                        raise
            if not searched:
                self._intake.find(chat_id)
        raise no_such_chat(chat_id)

    def patiently(self, attempt: Callable[[], Chat], passing: type[NotFoundError] = MissingError) -> Chat:
        """Run `attempt` under the lock, and again for a while if another program has the file."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                with self._lock:
                    return attempt()
            except (UnavailableError, OvertakenError, passing):
                if time.monotonic() > deadline:
                    raise
            time.sleep(RETRY_SECONDS)

    def apply(self, opened: Opened, change: Callable[[Chat], Chat]) -> Chat:
        chat = change(opened.chat)
        if chat is opened.chat:
            return chat
        if (chat.id, chat.folder) != (opened.chat.id, opened.chat.folder):
            chat = replace(chat, id=opened.chat.id, folder=opened.chat.folder)
        return self._shelf.save(opened.path, with_chat(opened.file, chat, milliseconds()), opened).chat

    def _save_deleted(self, known: Chat, change: Callable[[Chat], Chat]) -> Chat:
        """A chat in the trash stays there, answer and all. One that is simply gone comes back."""
        trash = self._shelf.trash
        if item := next((item for item in trash.items() if item.chat == known.id), None):
            opened = self._files.read(self._vault.relative(trash.file_of(item)), known.id)
            chat = replace(change(opened.chat), folder=known.folder)
            return self._files.write(opened.path, replace(opened.file, chat=chat), opened).chat
        if row := self._index.of_chat(known.id):
            self._shelf.unlist(row.path)
            known = replace(known, title=row.title)
        path, chat = (row.path, known) if row and not self._shelf.is_taken(row.path) else self.place(known)
        chat = replace(change(chat), folder=folder_of(path))
        return self._shelf.save(path, ChatFile(chat), news=RECREATED).chat

    def place(self, chat: Chat) -> tuple[str, Chat]:
        """A free path for a new chat, and the chat with its folder spelled as on disk."""
        if (row := self._index.of_chat(chat.id)) and (self._vault.root / row.path).exists():
            raise WikichatError(f"There is already a chat with the id {chat.id}, at {row.path}.")
        folder = self._folders.named(chat.folder)
        stem = f"chats/{folder}/{name_stem(chat)}"
        # A random ending cuts short a run of like names, such as an import's hundred chats called "New chat".
        endings = ["", *(f"-{number}" for number in range(2, 10))]
        paths = (
            f"{stem}{ending}.md" for ending in itertools.chain(endings, iter(lambda: f"-{new_id(6)}", None))
        )
        return next(path for path in paths if not self._shelf.is_taken(path)), replace(chat, folder=folder)


def no_such_chat(chat_id: str) -> NotFoundError:
    return NotFoundError(f"There is no chat with the id {chat_id}.", "It may have been deleted.")
