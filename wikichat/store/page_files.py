"""Finding and reading the files of the wiki."""

import os
import stat
from pathlib import Path

from wikichat.formats.page import parse_page, stem_of
from wikichat.formats.page_facts import Facts, describe
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.store.files import Stamp, stamp_of, walk_markdown
from wikichat.store.page_index import Change

MAX_PAGE_BYTES = 10_000_000
UNREAD: Stamp = (0, -1)
"""Matches no file, so that the next rescan tries again."""


def scan(root: Path) -> tuple[dict[str, Stamp], frozenset[str]]:
    """The pages, and the other files that a link may name."""
    others = set()

    def skip(path: str) -> bool:
        if path[-3:].lower() != ".md":
            if "." in path.rpartition("/")[2]:
                others.add(path)
            return path == "chats" or path.endswith("node_modules")
        if path.startswith("raw/"):
            others.add(path)
            return True
        return False

    return dict(walk_markdown(root, skip=skip)), frozenset(others)


def is_inside(path: str) -> bool:
    """Whether a path stays in the vault and out of its hidden folders."""
    parts = path.replace("\\", "/").split("/")
    return (
        "\0" not in path
        and all(part and part[0] != "." for part in parts)
        and not os.path.splitdrive(path)[0]
    )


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
        step = "Check its permissions, and that it has been downloaded to this device."
        raise WikichatError(f"{path} is not available: {error.strerror}.", step) from error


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
    shown = path.encode(errors="replace").decode()
    try:
        if shown != path:
            raise WikichatError(f"The name of {shown} is not valid Unicode.", "Rename it.")
        text = read_text(root, path)
    except WikichatError as error:
        passing = isinstance(error.__cause__, OSError)
        facts = Facts(stem_of(shown), problem=(error.message, error.next_step))
        return Change(path, UNREAD if passing else stamp, False, facts, ())
    return Change(path, stamp, True, *describe(parse_page(text, path)))
