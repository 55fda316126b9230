"""Moving a chat to another folder: a rename and then a save, with a note that outlasts a crash between."""

from dataclasses import replace

from wikichat.formats.chat_file import with_chat
from wikichat.model.chat import Chat
from wikichat.store.chat_access import Access
from wikichat.store.chat_files import milliseconds
from wikichat.store.chat_folders import ChatFolders
from wikichat.store.chat_shelf import Shelf, describe
from wikichat.store.files import free_path, move_file, writing


class Moves:
    def __init__(self, shelf: Shelf, access: Access, folders: ChatFolders) -> None:
        self._shelf, self._access, self._folders = shelf, access, folders
        self._note = shelf.vault.device / "moving"

    def move(self, chat_id: str, folder: str) -> Chat:
        return self._access.patiently(lambda: self._attempt(chat_id, folder))

    def unfinished(self) -> bool:
        return self._note.exists()

    def finish(self) -> None:
        """For a holder of the lock, who knows that no move is under way."""
        chat_id = self._note.read_text("utf-8")
        self._note.unlink()
        self.move(chat_id, self._access.open(chat_id).chat.folder)

    def _attempt(self, chat_id: str, folder: str) -> Chat:
        shelf, vault = self._shelf, self._shelf.vault
        opened, destination = self._access.open(chat_id, exact=True), self._folders.named(folder)
        path = opened.path
        with writing(f"move “{opened.chat.title}”"):
            self._note.write_text(chat_id, "utf-8")
            if destination != opened.chat.folder:
                target = free_path(vault.chats / destination / path.rpartition("/")[2])
                move_file(vault.root / path, target)
                shelf.own_writes[path], path = None, vault.relative(target)
            moved = shelf.files.open(path, chat_id)
            already_there = path == opened.path and moved.file.stated.get("folder") == destination
            if moved.chat.read_only or already_there:
                shelf.index.put([describe(moved, len(shelf.dropped(moved.chat)))])
            else:
                unmoved = replace(moved.file, chat=replace(moved.chat, folder=""))
                moved = shelf.save(path, with_chat(unmoved, moved.chat, milliseconds()), moved)
            self._note.unlink()
        return moved.chat
