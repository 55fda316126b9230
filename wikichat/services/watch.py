"""Noticing that other programs have changed the vault, at almost no cost while nothing does.

A file that is made, renamed, deleted or replaced changes its folder, and every look covers every folder.
Only an edit in place needs the file itself, so files take turns. Where the system sends notices of
changes, which a phone does not, they take far longer turns, as a net for what the notices miss.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from wikichat.store.exclusions import OBSIDIAN, OURS
from wikichat.store.files import Stamp, is_inside, stamp_of, walk_markdown
from wikichat.store.vault import Vault

INTERVAL_SECONDS = 1.0
"""How often to call `Watcher.look`."""
FILES_PER_LOOK = 2000
"""A look takes half of the files, but no more than this."""
FILES_PER_LOOK_WITH_NOTICES = 100
RECENT_FILES = 50
"""Those edited last are the likeliest to be edited next, and never wait their turn."""
RETRY_SECONDS = 120.0
"""Now and then everything counts as changed, for the sake of files that could not be read."""


class Changed(NamedTuple):
    """Which stores are worth refreshing."""

    chats: bool
    pages: bool


class Watcher:
    def __init__(self, vault: Vault, is_own: Callable[[str], bool] = lambda path: False) -> None:
        """With `is_own`, the app's own saves cost no rescan where the system sends notices."""
        self._root, self._is_own = vault.root, is_own
        self._chats = _Area(vault.chats, lambda path: False, [])
        settings = [vault.root / OURS, vault.root / OBSIDIAN]
        self._pages = _Area(
            vault.root, lambda path: path == "chats" or path.endswith("node_modules"), settings
        )
        self._next_retry = 0.0
        self._notices = _notices(vault.root)

    def look(self) -> Changed:
        """What has changed since the last look. The first says everything. It blocks, so use a thread."""
        everything = time.monotonic() >= self._next_retry
        if everything:
            self._next_retry = time.monotonic() + RETRY_SECONDS
        total = len(self._chats.older) + len(self._pages.older)
        paths = next(self._notices, None)
        share = min(0.5, (FILES_PER_LOOK if paths is None else FILES_PER_LOOK_WITH_NOTICES) / max(total, 1))
        tops = set()
        for path in paths or ():
            if self._is_own(path.as_posix()):
                self._chats.accept(self._root / path)
            else:
                tops.add(path.parts[0])
        return Changed(
            self._chats.look(share, everything or "chats" in tops),
            self._pages.look(share, everything or bool(tops - {"chats"})),
        )


def _notices(root: Path) -> Iterator[list[Path]]:
    """The visible paths that changed since the last step. It ends if the system cannot tell us."""
    with contextlib.suppress(ImportError, OSError, RuntimeError, ValueError):
        import watchfiles

        for changes in watchfiles.watch(
            root,
            watch_filter=None,
            step=5,
            debounce=50,
            rust_timeout=1,
            yield_on_timeout=True,
            force_polling=False,
        ):
            paths = (Path(path).relative_to(root) for _, path in changes)
            yield [path for path in paths if is_inside(path.as_posix())]


class _Area:
    def __init__(self, folder: Path, skip: Callable[[str], bool], also: list[Path]) -> None:
        self._folder, self._skip, self._also = folder, skip, also
        self._always: dict[str, Stamp | None] = {}
        self.older: list[tuple[str, Stamp | None]] = []
        self._turn = 0

    def accept(self, file: Path) -> None:
        self._always.update((str(path), _stamp(str(path))) for path in (file, file.parent))

    def look(self, share: float, changed: bool) -> bool:
        start = self._turn if self._turn < len(self.older) else 0
        self._turn = start + int(len(self.older) * share) + 1
        watched = dict(self.older[start : self._turn]) | self._always
        if not changed and all(_stamp(path) == stamp for path, stamp in watched.items()):
            return False
        # This comes before the caller's refresh, so a change between the two is seen twice rather than never.
        always = [(str(path), _stamp(str(path))) for path in self._also]
        walk = walk_markdown(
            self._folder, skip=self._skip, entering=lambda folder: always.append((folder, _stamp(folder)))
        )
        files = sorted(
            ((f"{self._folder}/{path}", stamp) for path, stamp in walk), key=lambda file: -file[1][0]
        )
        self._always, self.older = dict([*always, *files[:RECENT_FILES]]), [*files[RECENT_FILES:]]
        return True


def _stamp(path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None
