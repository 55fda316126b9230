"""The directories under `chats/`."""

import contextlib
import os
import time
from pathlib import Path

from wikichat.formats.names import checked_name, spelt_as_in

COARSEST_CLOCK_NS = 2_000_000_000


class ChatFolders:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._listed: dict[str, tuple[int, list[str]]] = {}

    def all(self) -> list[str]:
        """At any depth, empty ones too."""
        found = [""]
        for folder in found:
            if not (folder and os.path.islink(self._root / folder)):  # A link may lead in a circle.
                found += [f"{folder}/{name}".lstrip("/") for name in self._inside(folder)]
        return found[1:]

    def named(self, typed: str) -> str:
        """An existing folder, in whatever case its name is typed, or else a valid name for a new one."""
        typed = typed.strip()
        existing = self.all() if "/" in typed else self._inside("")
        return spelt_as_in(existing, typed) or checked_name(typed)

    def _inside(self, folder: str) -> list[str]:
        """A folder of thousands of chats is listed again only once it has changed."""
        with contextlib.suppress(OSError):
            modified = os.stat(self._root / folder).st_mtime_ns
            listed_at, names = self._listed.get(folder, (None, []))
            if listed_at != modified:
                with os.scandir(self._root / folder) as entries:
                    names = [
                        e.name for e in entries if _is_folder(e) and e.name[0] != "." and e.name.isprintable()
                    ]
                if time.time_ns() - modified > COARSEST_CLOCK_NS:
                    self._listed[folder] = modified, names
            return names
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False
