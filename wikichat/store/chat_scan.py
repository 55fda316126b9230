"""Catching up with what other programs have done to the chats folder."""

import contextlib
import os
import re
import threading
import time
from collections.abc import Iterator

from wikichat.formats.chat_reader import UnavailableError, id_from_name
from wikichat.formats.union import derived_id
from wikichat.model.errors import WikichatError
from wikichat.model.progress import Problem, Progress, Refreshed, no_progress
from wikichat.store.chat_copies import keeper_and_spare, merge_copy
from wikichat.store.chat_files import MissingError, Opened
from wikichat.store.chat_indexing import Indexed
from wikichat.store.chat_shelf import Shelf, describe
from wikichat.store.files import Stamp, walk_markdown

FIRST_BATCH_BYTES = 500_000
BATCH_BYTES = 2_000_000
PEEK_BYTES = 2048
SETTLE_SECONDS = 0.25
"""How long an editor or a sync tool gets to put back a file that it took away."""
TRY_AGAIN: Stamp = (0, -1)

_DATED = re.compile(r"(\d{4})-(\d\d)-(\d\d)-(\d{4})")


class Scanner:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._root = shelf.vault.root
        self._seen: dict[str, Stamp] | None = None
        self._reporting = threading.Lock()
        self.problems: list[Problem] = []
        """Of folders and names, which the index cannot hold."""

    def refresh(self, progress: Progress) -> Refreshed:
        """Also reports what another process changed, though that process has indexed it already."""
        shelf = self._shelf
        indexed = shelf.index.stamps()
        found = self.catch_up(indexed, progress)
        if self._settle_copies():
            found = self._walk()
        if self._seen is None or indexed.keys() - found.keys():
            self._forget_deleted()
        with self._reporting:
            seen, self._seen = indexed if self._seen is None else self._seen, found
            own, shelf.own_writes = shelf.own_writes, {}
        if found == seen:
            return Refreshed()
        return Refreshed(
            tuple(path for path, stamp in found.items() if stamp not in (seen.get(path), own.get(path))),
            tuple(path for path in seen if path not in found and own.get(path, TRY_AGAIN) is not None),
        )

    def find(self, chat_id: str) -> None:
        """Index the file of this chat, wherever it has gone, ahead of all the rest."""
        indexed = self._shelf.index.stamps()
        pending = {path: stamp for path, stamp in self._walk().items() if indexed.get(path) != stamp}
        likely = {path: stamp for path, stamp in pending.items() if self._may_be(path, chat_id)}
        self._index(likely or pending, no_progress)

    def index_file(self, path: str) -> None:
        self._index({path: TRY_AGAIN}, no_progress)

    def _may_be(self, path: str, chat_id: str) -> bool:
        with contextlib.suppress(OSError):
            if (self._root / path).is_file():
                with open(self._root / path, "rb") as file:
                    if chat_id.encode(errors="replace") in file.read(PEEK_BYTES):
                        return True
        return id_from_name(path.rpartition("/")[2]) == chat_id

    def _walk(self) -> dict[str, Stamp]:
        problems: list[Problem] = []

        def unreadable(path: str, error: OSError) -> None:
            problems.append(Problem(path, f"It cannot be read: {error.strerror}.", "Check its permissions."))

        found = dict(walk_markdown(self._shelf.vault.chats, "chats/", unreadable=unreadable))
        for path in [path for path in found if not path.isascii()]:
            if (shown := path.encode(errors="replace").decode()) != path:
                problems.append(Problem(shown, "Its name is not valid Unicode.", "Rename it."))
                del found[path]
        self.problems = problems
        return found

    def catch_up(self, indexed: dict[str, Stamp], progress: Progress = no_progress) -> dict[str, Stamp]:
        found = self._walk()
        if found == indexed:
            return found
        # New files come first, so that a renamed chat keeps its place in the index.
        self._index({path: stamp for path, stamp in found.items() if indexed.get(path) != stamp}, progress)
        if missing := indexed.keys() - found.keys():
            with self._shelf.lock:
                gone = [path for path in missing if self._shelf.index.at_path(path) and self._is_gone(path)]
                self._shelf.index.put([], gone)
        return found

    def _is_gone(self, path: str) -> bool:
        try:
            self._shelf.files.read(path)
        except MissingError:
            return True
        except UnavailableError as error:
            self._shelf.index.set_problem(path, TRY_AGAIN, error.message, error.next_step)
        return False

    def _index(self, stamps: dict[str, Stamp], progress: Progress) -> None:
        done = 0
        for batch in _batches(stamps):
            read = {
                path: self._read(path) for path in batch
            }  # Outside the lock, so that saving need not wait.
            with self._shelf.lock:
                owners: dict[str, str] = {}
                admitted = [self._admit(path, stamps[path], result, owners) for path, result in read.items()]
                self._shelf.index.put([indexed for indexed in admitted if indexed], older=done > 0)
            done += len(batch)
            progress(done, len(stamps))

    def _read(self, path: str, chat_id: str = "") -> Opened | WikichatError:
        row = self._shelf.index.at_path(path)
        try:
            return self._shelf.files.read(path, chat_id, former_id=row.declared if row else "")
        except (MissingError, UnavailableError) as error:
            return error

    def _admit(
        self, path: str, stamp: Stamp, read: Opened | WikichatError, owners: dict[str, str]
    ) -> Indexed | None:
        """Decide which chat a file is. `owners` has the paths of the ids that this batch has given out."""
        shelf = self._shelf
        if not isinstance(read, Opened) or read.signature != shelf.files.signature(path):
            read = self._read(path)
        if isinstance(read, Opened):
            chat_id = read.declared
            if chat_id in owners or self._is_held(chat_id, path):
                chat_id = derived_id(chat_id, path, length=12)
            owners[chat_id] = path
            self._inherit_saved(path, chat_id)
            if chat_id != read.declared or (not read.file.sealed and shelf.saved.has(chat_id)):
                read = self._read(path, chat_id)
        if isinstance(read, Opened):
            return describe(read, len(shelf.saved.reconcile(read.chat)))
        if isinstance(read, UnavailableError):
            passing = isinstance(read.__cause__, OSError)
            shelf.index.set_problem(path, TRY_AGAIN if passing else stamp, read.message, read.next_step)
        return None

    def _is_held(self, chat_id: str, path: str) -> bool:
        """Whether another file that is still there has this id."""
        owner = self._shelf.index.of_chat(chat_id)
        if owner is None or owner.path == path:
            return False
        with contextlib.suppress(OSError):  # A name that changed only its case still finds the file.
            if os.path.samefile(self._root / owner.path, self._root / path):
                return owner.path in self._walk()
        return os.path.exists(self._root / owner.path)

    def _inherit_saved(self, path: str, chat_id: str) -> None:
        """When another chat's file has overwritten this one, its messages are on offer in the new chat."""
        former, saved = self._shelf.index.at_path(path), self._shelf.saved
        if former and former.id and former.id != chat_id and saved.has(former.id):
            indexed = self._shelf.index.stamps()
            changed = [other for other, stamp in self._walk().items() if indexed.get(other) != stamp]
            if not any(self._may_be(other, former.id) for other in changed if other != path):
                saved.append(chat_id, saved.read(former.id))
                saved.forget(former.id)

    def _settle_copies(self) -> bool:
        """Merge the copies that sync made, and hand a vacated id to the file that claims it."""
        shelf, merged = self._shelf, False
        for copy in shelf.index.copies():
            owner = shelf.index.of_chat(copy.declared)
            if owner is None:
                self.index_file(copy.path)
                merged |= shelf.index.of_chat(copy.declared) is not None and self._settle_copies()
                continue
            try:
                if pair := keeper_and_spare(shelf, owner, copy):
                    with shelf.lock:
                        merge_copy(shelf, *pair, owner.id)
                    merged = True
            except MissingError:
                continue  # Another process has merged it.
            except WikichatError as error:
                problem = f"This copy from sync could not be merged yet. {error.message}"
                shelf.index.set_problem(copy.path, copy.stamp, problem, error.next_step)
        return merged

    def _forget_deleted(self) -> None:
        """The device keeps no copy of a chat whose file the user has deleted."""
        shelf = self._shelf
        if not shelf.saved.others(shelf.index.ids()):
            return
        time.sleep(SETTLE_SECONDS)
        with shelf.lock:
            self.catch_up(shelf.index.stamps(), no_progress)
            # A chat may be hiding in a file or folder that cannot be read just now.
            if shelf.vault.chats.is_dir() and not self.problems and not shelf.index.unidentified():
                for file in shelf.saved.others(shelf.index.ids()):
                    file.unlink(missing_ok=True)


def _batches(stamps: dict[str, Stamp]) -> Iterator[list[str]]:
    """Newest first, and an original before its copies, whose names are longer."""

    def order(path: str) -> tuple[int, int, str]:
        name = path.rpartition("/")[2]
        dated = _DATED.match(name)
        return -int("".join(dated.groups())) if dated else 0, len(name), f"{stamps[path][0]:020} {path}"

    batch, room = [], FIRST_BATCH_BYTES
    for path in sorted(stamps, key=order):
        batch.append(path)
        room -= stamps[path][1] + 2000
        if room <= 0:
            yield batch
            batch, room = [], BATCH_BYTES
    if batch:
        yield batch
