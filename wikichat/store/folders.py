"""Finding, checking and making the folder that becomes a vault."""

import contextlib
import itertools
import os
import re
from pathlib import Path
from typing import NamedTuple

import platformdirs

from wikichat.model.errors import NotFoundError, WikichatError

ANDROID_SHARED = re.compile(r"/storage/(emulated/\d+|[^/]+)|/sdcard")
NEW_WIKI = "Wiki"


class Listing(NamedTuple):
    folder: Path
    subfolders: list[str]
    notes: int
    """Markdown files directly inside."""


def typed_folder(text: str, base: Path) -> Path:
    """A path as people type or paste it: perhaps quoted, under `~`, or relative to `base`."""
    if not (text := text.strip().strip("\"'")) or "\0" in text:
        raise WikichatError("That is not the path of a folder.", "Give one such as ~/Documents/Wiki.")
    return Path(os.path.normpath(base / os.path.expanduser(text)))


def list_folder(folder: Path) -> Listing:
    check_access(folder)
    subfolders, notes = [], 0
    with os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.is_dir() and not entry.name.startswith(".") and entry.name.isprintable():
                    subfolders.append(entry.name)
            notes += entry.name.lower().endswith(".md")
    return Listing(folder, sorted(subfolders, key=str.casefold), notes)


def check_access(folder: Path) -> None:
    """Raises for a folder that is missing, or that would look empty only because it cannot be read."""
    if os.environ.get("FLET_PLATFORM") == "android":
        _check_all_files_access(folder)
    try:
        os.scandir(folder).close()
    except (FileNotFoundError, NotADirectoryError):
        raise NotFoundError(f"There is no folder at {folder}.", "Choose your wiki’s folder.") from None
    except PermissionError:
        raise WikichatError(
            f"wikichat is not allowed to read {folder}.",
            "Allow it in the system’s settings, or choose another.",
        ) from None


def _check_all_files_access(folder: Path) -> None:
    """Without that permission Android hides other apps' files and reports no error.

    It does refuse a new file at the top of shared storage, which is how to tell.
    """
    shared = ANDROID_SHARED.match(folder.as_posix())
    if not shared or "/Android/data/" in folder.as_posix() or not os.path.isdir(shared[0]):
        return
    import tempfile

    try:
        tempfile.NamedTemporaryFile(dir=shared[0], prefix=".wikichat-").close()
    except PermissionError:
        raise WikichatError(
            f"Android hides the notes in “{folder.name}” until wikichat has “All files access”.",
            "Allow it in Android’s Settings, under Apps, Special app access, then open the folder again.",
        ) from None


def refuse_if_too_wide(folder: Path) -> None:
    if folder.resolve() in (Path(folder.anchor), Path(os.path.expanduser("~")).resolve()):
        raise WikichatError(
            f"{folder} holds far more than a wiki.", "Choose the folder that your notes are in."
        )


def place_for_new_wiki() -> Path:
    names = itertools.chain([NEW_WIKI], (f"{NEW_WIKI} {number}" for number in itertools.count(2)))
    documents = platformdirs.user_documents_path()
    return next(documents / name for name in names if not os.path.lexists(documents / name))


def make_wiki(folder: Path) -> None:
    """Anything that is already there is left as it is."""
    (folder / "wiki").mkdir(parents=True, exist_ok=True)
