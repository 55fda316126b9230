"""Finding and reading the files of the wiki."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from wikichat.formats.page import parse_page, stem_of
from wikichat.formats.page_facts import Facts, describe
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.model.progress import Problem
from wikichat.store.files import Stamp, is_inside, stamp_of, walk_markdown
from wikichat.store.page_index import Change

MAX_PAGE_BYTES = 10_000_000
_CHECK_ACCESS = "Check its permissions, and that it has been downloaded to this device."
UNREAD: Stamp = (0, -1)
"""Matches no file, so that the next rescan tries again."""


class Scan(NamedTuple):
    pages: dict[str, Stamp]
    attachments: frozenset[str]
    """The other files that a link may name."""
    problems: list[Problem]


def scan(root: Path) -> Scan:
    others, problems = set(), []

    def skip(path: str) -> bool:
        if not path.isascii() and (shown := path.encode(errors="replace").decode()) != path:
            problems.append(Problem(shown, "Its name is not valid Unicode.", "Rename it."))
            return True
        if path[-3:].lower() != ".md":
            if "." in path.rpartition("/")[2]:
                others.add(path)
            return path == "chats" or path.endswith("node_modules")
        if path.startswith("raw/"):
            others.add(path)
            return True
        return False

    def unreadable(folder: str, error: OSError) -> None:
        problems.append(
            Problem(folder or ".", f"This folder cannot be read: {error.strerror}.", _CHECK_ACCESS)
        )

    return Scan(dict(walk_markdown(root, skip=skip, unreadable=unreadable)), frozenset(others), problems)


def is_page(path: str) -> bool:
    return is_inside(path) and path[-3:].lower() == ".md" and not path.startswith(("chats/", "raw/"))


def stamp_at(root: Path, path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(f"{root}/{path}"))
    except (OSError, ValueError):
        return None


def read_bytes(root: Path, path: str, limit: int) -> bytes:
    file = f"{root}/{path}"
    try:
        status = os.stat(file)
        if not stat.S_ISREG(status.st_mode):
            raise WikichatError(f"{path} is not an ordinary file.", "Rename or remove it.")
        check_size(path, status.st_size, limit)
        with open(file, "rb", buffering=0) as opened:
            return opened.read()
    except (FileNotFoundError, NotADirectoryError):
        raise NotFoundError(f"There is no file at {path}.", "It may have been moved or deleted.") from None
    except OSError as error:
        raise WikichatError(f"{path} is not available: {error.strerror}.", _CHECK_ACCESS) from error


def read_text(root: Path, path: str) -> str:
    """The file exactly, byte order mark included, so that writing it back changes nothing."""
    try:
        return read_bytes(root, path, MAX_PAGE_BYTES).decode()
    except UnicodeDecodeError:
        raise WikichatError(f"{path} is not UTF-8 text.", "Save it as UTF-8 in an editor.") from None


def check_size(path: str, size: int, limit: int = MAX_PAGE_BYTES) -> None:
    if size > limit:
        raise WikichatError(f"{path} is over the limit of {limit / 10**6:.0f} MB.", "Make it smaller.")


def change_for(root: Path, path: str, stamp: Stamp) -> Change:
    """What to index for a file. One that cannot be read is still listed, with the reason."""
    try:
        text = read_text(root, path)
    except WikichatError as error:
        passing = isinstance(error.__cause__, OSError)
        facts = Facts(stem_of(path), problem=(error.message, error.next_step))
        return Change(path, UNREAD if passing else stamp, False, facts, ())
    return Change(path, stamp, True, *describe(parse_page(text, path)))
