"""Finding the JSON files in an export as it was downloaded: a ZIP, ZIPs within it, a folder or one file."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from wikichat.model.errors import WikichatError
from wikichat.model.progress import Problem

MAX_EXPANSION = 4_000_000_000
"""Bytes gained by unpacking. Images and other attachments are never unpacked, and do not count."""
MAX_NESTED_ZIPS = 3
MAX_FILES = 100_000
DOWNLOAD_AGAIN = "Download the export again."

# What zipfile raises on a damaged or encrypted archive. A bad offset or name is a ValueError.
UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, OverflowError, zipfile.BadZipFile, zlib.error)

_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""The others unpack a whole block into memory, however large it becomes."""


class Part(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]


class Download:
    def __init__(self, open_archives: ExitStack) -> None:
        self.parts: list[Part] = []
        self.problems: list[Problem] = []
        self._open_archives = open_archives
        self._expansion = self._files = 0

    def add_folder(self, folder: Path) -> None:
        for directory, folders, files in os.walk(folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(directory, name) for name in sorted(files)):
                name = path.relative_to(folder).as_posix()
                if _is_wanted(name) and path.is_file():
                    self.add(_file(name, path), _is_zip(name))

    def add(self, part: Part, is_zip: bool, depth: int = 0) -> None:
        self._files += 1
        if self._files > MAX_FILES:
            raise WikichatError(
                f"It holds over {MAX_FILES:,} JSON and ZIP files.", "Choose the export itself."
            )
        if not is_zip:
            self.parts.append(part)
        elif depth >= MAX_NESTED_ZIPS:
            too_deep = f"It is a ZIP within {MAX_NESTED_ZIPS} others."
            self.problems.append(Problem(part.name, too_deep, "Unpack it and import what is inside."))
        else:
            self._add_archive(part, depth)

    def _add_archive(self, part: Part, depth: int) -> None:
        try:
            file = self._open_archives.enter_context(part.open())
            archive = self._open_archives.enter_context(zipfile.ZipFile(file))
        except UNREADABLE:
            self.problems.append(Problem(part.name, "The ZIP is damaged or incomplete.", DOWNLOAD_AGAIN))
            return
        members = [member for member in archive.infolist() if _is_wanted(member.filename)]
        self._expansion += sum(max(member.file_size - member.compress_size, 0) for member in members)
        if self._expansion > MAX_EXPANSION:
            raise WikichatError(
                f"{part.name} expands past the limit of {MAX_EXPANSION // 10**9} GB.",
                "If you trust it, unpack it and import the folder.",
            )
        # In the order of the archive, because going back in a nested one unpacks it from its start.
        for member in sorted(members, key=lambda member: member.header_offset):
            name = f"{part.name}/{member.filename}"
            if member.flag_bits & 1 or member.compress_type not in _PACKINGS:
                cause = "It needs a password." if member.flag_bits & 1 else "It is packed in an unusual way."
                self.problems.append(Problem(name, cause, "Unpack the ZIP and import the folder."))
            else:
                self.add(
                    Part(name, member.file_size, partial(archive.open, member)), _is_zip(name), depth + 1
                )


@contextmanager
def open_download(path: Path) -> Iterator[Download]:
    with ExitStack() as open_archives:
        download = Download(open_archives)
        try:
            if path.is_dir():
                download.add_folder(path)
            else:
                with path.open("rb") as file:
                    is_zip = file.read(2) == b"PK"
                download.add(_file(path.name, path), is_zip)
        except OSError as error:
            raise WikichatError(f"Could not read {path}: {error.strerror}.", "Check the path.") from error
        yield download


def _file(name: str, path: Path) -> Part:
    return Part(name, path.stat().st_size, lambda: path.open("rb"))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_wanted(name: str) -> bool:
    """macOS adds a `._` twin of each file. The account's own details are never opened."""
    base = PurePosixPath(name).name.lower()
    return base.endswith((".json", ".zip")) and not base.startswith(("._", "user.", "users."))
