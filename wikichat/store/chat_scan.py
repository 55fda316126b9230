"""A rescan of the chats folder: reporting what changed, and settling copies and deletions."""

import threading
import time

from wikichat.model.errors import WikichatError
from wikichat.model.progress import Progress, Refreshed, no_progress
from wikichat.store.chat_copies import keeper_and_spare, merge_copy
from wikichat.store.chat_files import MissingError
from wikichat.store.chat_intake import TRY_AGAIN, Intake
from wikichat.store.chat_shelf import Shelf
from wikichat.store.files import Stamp

SETTLE_SECONDS = 0.25
"""How long an editor or a sync tool gets to put back a file that it took away."""


class Scanner:
    def __init__(self, shelf: Shelf, intake: Intake) -> None:
        self._shelf = shelf
        self._intake = intake
        self._seen: dict[str, Stamp] | None = None
        self._reporting = threading.Lock()

    def refresh(self, progress: Progress) -> Refreshed:
        """Also reports what another process changed, though that process has indexed it already."""
        shelf = self._shelf
        indexed = shelf.index.stamps()
        found = self._intake.catch_up(indexed, progress)
        if self._settle_copies():
            found = self._intake.walk()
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

    def refresh_chat(self, path: str) -> None:
        self._intake.index_namesakes(path)
        self._settle_copies()

    def _settle_copies(self) -> bool:
        """Merge the copies that sync made, and hand a vacated id to the file that claims it."""
        shelf, merged = self._shelf, False
        for copy in shelf.index.copies():
            owner = shelf.index.of_chat(copy.declared)
            if owner is None:
                self._intake.index_file(copy.path)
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
            self._intake.catch_up(shelf.index.stamps(), no_progress)
            # A chat may be hiding in a file or folder that cannot be read just now.
            if shelf.vault.chats.is_dir() and not self._intake.problems and not shelf.index.unidentified():
                for file in shelf.saved.others(shelf.index.ids()):
                    file.unlink(missing_ok=True)
