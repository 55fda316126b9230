"""Finding the files under `chats/` that the index lacks, and deciding which chat each one is."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator

from wikichat.formats.chat_reader import UnavailableError, id_from_name
from wikichat.formats.union import derived_id
from wikichat.model.errors import WikichatError
from wikichat.model.progress import Problem, Progress, no_progress
from wikichat.store.chat_files import MissingError, Opened
from wikichat.store.chat_indexing import Indexed
from wikichat.store.chat_shelf import Shelf, describe
from wikichat.store.files import Stamp, walk_markdown

FIRST_BATCH_BYTES = 500_000
BATCH_BYTES = 2_000_000
DATED_LENGTH = len("2026-05-23-1430")
PEEK_BYTES = 2048
TRY_AGAIN: Stamp = (0, -1)

_DATED = re.compile(r"(\d{4})-(\d\d)-(\d\d)-(\d{4})")


class Intake:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._root = shelf.vault.root
        self.problems: list[Problem] = []
        """Of the folders and names on the last walk, which the index cannot hold."""

    def find(self, chat_id: str) -> None:
        """Index the file of this chat, wherever it has gone, ahead of all the rest."""
        indexed = self._shelf.index.stamps()
        pending = {path: stamp for path, stamp in self.walk().items() if indexed.get(path) != stamp}
        likely = {path: stamp for path, stamp in pending.items() if self._may_be(path, chat_id)}
        self._index(likely or pending, no_progress)

    def index_namesakes(self, path: str) -> None:
        """Catch up with this file, and with those whose names start as its does, as sync's copies' do."""
        start = "/" + path.rpartition("/")[2][:-3][:DATED_LENGTH]
        found = self.walk(lambda other: start not in other and other.endswith(".md"))
        rows = filter(None, map(self._shelf.index.at_path, found))
        self._index(dict(found.items() - {(row.path, row.stamp) for row in rows}), no_progress)

    def index_file(self, path: str) -> None:
        self._index({path: TRY_AGAIN}, no_progress)

    def _may_be(self, path: str, chat_id: str) -> bool:
        with contextlib.suppress(OSError):
            if (self._root / path).is_file():
                with open(self._root / path, "rb") as file:
                    if chat_id.encode(errors="replace") in file.read(PEEK_BYTES):
                        return True
        return id_from_name(path.rpartition("/")[2]) == chat_id

    def walk(self, skip: Callable[[str], bool] = lambda path: False) -> dict[str, Stamp]:
        problems: list[Problem] = []

        def unreadable(path: str, error: OSError) -> None:
            problems.append(Problem(path, f"It cannot be read: {error.strerror}.", "Check its permissions."))

        found = dict(walk_markdown(self._shelf.vault.chats, "chats/", skip, unreadable))
        for path in [path for path in found if not path.isascii()]:
            if (shown := path.encode(errors="replace").decode()) != path:
                problems.append(Problem(shown, "Its name is not valid Unicode.", "Rename it."))
                del found[path]
        self.problems = problems
        return found

    def catch_up(self, indexed: dict[str, Stamp], progress: Progress = no_progress) -> dict[str, Stamp]:
        found = self.walk()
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
                self._shelf.index.put([indexed for indexed in admitted if indexed])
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
            if chat_id != read.declared or (not read.file.seal and shelf.saved.has(chat_id)):
                read = self._read(path, chat_id)
        if isinstance(read, Opened):
            return describe(read, len(shelf.saved.reconcile(read.file)))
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
                return owner.path in self.walk()
        return os.path.exists(self._root / owner.path)

    def _inherit_saved(self, path: str, chat_id: str) -> None:
        """When another chat's file has overwritten this one, its messages are on offer in the new chat."""
        former, saved = self._shelf.index.at_path(path), self._shelf.saved
        if former and former.id and former.id != chat_id and saved.has(former.id):
            indexed = self._shelf.index.stamps()
            changed = [other for other, stamp in self.walk().items() if indexed.get(other) != stamp]
            if not any(self._may_be(other, former.id) for other in changed if other != path):
                saved.append(chat_id, saved.read(former.id, seal=""))
                saved.forget(former.id)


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
