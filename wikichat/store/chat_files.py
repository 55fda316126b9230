"""Reading and writing one chat's file, and remembering the few that are in use."""

import contextlib
import os
import stat
import threading
import time
import zlib
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from wikichat.formats.chat_file import ChatFile, Written, write_chat
from wikichat.formats.chat_reader import Origin, UnavailableError, read_chat
from wikichat.formats.names import slugify
from wikichat.formats.transcript import MAX_MESSAGES
from wikichat.model import clock
from wikichat.model.chat import INBOX, Chat
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.store.files import Stamp, despite_sharing, write_atomically, writing
from wikichat.store.saved_messages import SavedMessages
from wikichat.store.vault import Vault

MAX_CHAT_BYTES = 50_000_000
REMEMBERED_BYTES = 4_000_000
REMEMBERED_CHATS = 16
READ_ONLY_STEP = "Correct the file in a text editor, or update wikichat if a newer one saved it."
IN_THE_CLOUD = "It is in iCloud but not on this device.", "Download it in Finder or Files."

Signature = tuple[int, int, int, int]
"""A file's stamp, its inode, and when that last changed."""


class MissingError(NotFoundError):
    """Nothing is at the path now, though an editor may be about to put it back."""


class OvertakenError(WikichatError):
    """Another program changed the file between our reading and our writing."""


@dataclass
class Opened:
    path: str
    signature: Signature
    data: bytes
    file: ChatFile
    declared: str
    """The id that the file gives itself, which a copy shares with its original."""
    written: Written = field(default_factory=dict)

    @property
    def chat(self) -> Chat:
        return self.file.chat

    @property
    def stamp(self) -> Stamp:
        return self.signature[:2]

    @cached_property
    def version(self) -> str:
        return f"{len(self.data)}-{zlib.crc32(self.data):08x}"


def folder_of(path: str) -> str:
    return path.rpartition("/")[0].partition("/")[2] or INBOX


def milliseconds() -> int:
    return time.time_ns() // 1_000_000


class ChatFiles:
    def __init__(self, vault: Vault, saved: SavedMessages) -> None:
        self._root = vault.root
        self._saved = saved
        self._remembered: dict[str, Opened] = {}
        self._remembering = threading.Lock()

    def signature(self, path: str) -> Signature | None:
        try:
            return _signature(os.stat(f"{self._root}/{path}"))
        except OSError:
            return None

    def read(self, path: str, chat_id: str = "", *, former_id: str = "") -> Opened:
        """With `chat_id`, the file is taken for that chat. `former_id` serves if it names none itself."""
        return self._parse(path, *self._bytes(path), chat_id, former_id or chat_id)

    def open(self, path: str, chat_id: str, *, exact: bool = False) -> Opened:
        """From memory while the file is unchanged. `exact` compares the bytes, since clocks can be coarse."""
        known = self._remembered.get(chat_id)
        if known and known.path == path and not exact and known.signature == self.signature(path):
            return self.remember(known)
        signature, data = self._bytes(path)
        if known and known.path == path and known.data == data:
            return self.remember(
                known if known.signature == signature else replace(known, signature=signature)
            )
        return self.remember(self._parse(path, signature, data, chat_id, chat_id))

    def write(
        self, path: str, file: ChatFile, over: Opened | None = None, *, flush_folder: bool = True
    ) -> Opened:
        """Replace the version `over`, or make a new file."""
        chat, target = file.chat, self._root / path
        if chat.read_only:
            raise WikichatError(f"“{chat.title}” is read-only. {chat.read_only}", READ_ONLY_STEP)
        written = over.written if over else {}
        data, file = write_chat(file, written)
        if len(data) > MAX_CHAT_BYTES or len(chat.nodes) > MAX_MESSAGES:
            raise WikichatError(f"“{chat.title}” has reached the size limit for a chat.", "Start a new one.")

        def check_unchanged() -> None:
            if self.signature(path) != (over.signature if over else None):
                raise OvertakenError(f"Another program keeps changing {path}.", "Try again in a moment.")

        with writing(f"save “{chat.title}”"):
            if over and not os.access(target, os.W_OK) and target.exists():
                raise PermissionError
            made = write_atomically(target, data, last_check=check_unchanged, flush_folder=flush_folder)
        # If someone has been quicker than this stat, the signature must not vouch for their bytes.
        now = self.signature(path)
        signature = now if now and now[:3] == _signature(made)[:3] else _signature(made)
        return Opened(path, signature, data, file, chat.id, written)

    def remember(self, opened: Opened) -> Opened:
        with self._remembering:
            self._remembered.pop(opened.chat.id, None)
            others = self._remembered
            while others and (
                len(others) >= REMEMBERED_CHATS
                or sum(len(o.data) for o in others.values()) > REMEMBERED_BYTES
            ):
                del others[next(iter(others))]
            self._remembered[opened.chat.id] = opened
        return opened

    def _bytes(self, path: str) -> tuple[Signature, bytes]:
        file = self._root / path
        try:
            status = file.stat()
            if not stat.S_ISREG(status.st_mode):
                raise UnavailableError("It is not an ordinary file.", "Rename or remove it.")
            if status.st_size > MAX_CHAT_BYTES:
                limit = f"It is larger than the limit of {MAX_CHAT_BYTES // 10**6} MB."
                raise UnavailableError(limit, "Split it, or move it out of the chats folder.")
            return _signature(status), despite_sharing(file.read_bytes)
        except (FileNotFoundError, NotADirectoryError) as error:
            if os.path.exists(file.with_name(f".{file.name}.icloud")):
                raise UnavailableError(*IN_THE_CLOUD) from error
            raise MissingError(f"{path} is gone.", "It may have been moved or deleted.") from error
        except OSError as error:
            step = "Check its permissions, and that it has been downloaded to this device."
            raise UnavailableError(f"It cannot be read: {error.strerror}.", step) from error

    def _parse(self, path: str, signature: Signature, data: bytes, chat_id: str, former_id: str) -> Opened:
        modified = clock.stamp(datetime.fromtimestamp(min(max(signature[0] // 10**9, 0), 2**34), UTC))
        origin = Origin(path.rpartition("/")[2], modified, former_id)
        file = read_chat(data, origin, lambda: self._saved.read(chat_id, seal="") if chat_id else ())
        chat = replace(file.chat, id=chat_id or file.chat.id, folder=folder_of(path))
        return Opened(path, signature, data, replace(file, chat=chat), file.chat.id)


def name_stem(chat: Chat) -> str:
    """`2026-05-23-1430-why-two-tides`, in local time like the headers."""
    moment = clock.now()
    with contextlib.suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat(chat.created).astimezone()
    return f"{moment:%Y-%m-%d-%H%M}-{slugify(chat.title, 'chat', 60)}"


def _signature(status: os.stat_result) -> Signature:
    return status.st_mtime_ns, status.st_size, status.st_ino, status.st_ctime_ns
