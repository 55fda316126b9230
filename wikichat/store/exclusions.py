"""The folders that no model may see.

They are kept in the vault, not on the device, so that they still hold after the vault is moved or synced.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import orjson

from wikichat.formats.names import name_key
from wikichat.model.progress import Problem
from wikichat.store.files import Stamp, write_atomically

OURS = ".llm-wiki/wikichat.json"
OBSIDIAN = ".obsidian/app.json"


class Exclusions(NamedTuple):
    folders: tuple[str, ...] = ()
    """Chosen in Settings."""
    patterns: tuple[re.Pattern[str], ...] = ()
    """Those folders, and Obsidian's "Excluded files"."""
    problems: tuple[Problem, ...] = ()

    def cover(self, path: str) -> bool:
        return bool(self.patterns) and any(pattern.search(name_key(path)) for pattern in self.patterns)


def read_exclusions(root: Path) -> Exclusions:
    """A list that cannot be read excludes everything, since it might have named anything."""
    folders: list[str] = []
    source = OURS
    try:
        folders = [_tidy(folder) for folder in _strings(root / OURS, "excluded_folders")]
        patterns = [re.compile(f"^{re.escape(name_key(folder))}/") for folder in folders]
        source = OBSIDIAN
        patterns += map(_obsidian_filter, filter(None, _strings(root / OBSIDIAN, "userIgnoreFilters")))
    except (OSError, ValueError, re.error) as error:
        message = f"Its list of excluded files cannot be read ({error}), so no page is sent to a model."
        return Exclusions(
            tuple(folders), (re.compile(""),), (Problem(source, message, "Correct or delete it."),)
        )
    return Exclusions(tuple(folders), tuple(patterns))


def write_excluded_folders(root: Path, folders: Iterable[str]) -> None:
    chosen = sorted(set(filter(None, map(_tidy, folders))))
    write_atomically(
        root / OURS, orjson.dumps({"excluded_folders": chosen}, option=orjson.OPT_INDENT_2) + b"\n"
    )


def renamed_folders(
    folders: Iterable[str], before: Mapping[str, Stamp], now: Mapping[str, Stamp]
) -> set[str]:
    """The new folders that hold what any of these held, going by the names and sizes of their pages."""
    vanished = {
        (rest, before[path][1])
        for folder in folders
        if not any(_within(folder, now))
        for path, rest in _within(folder, before)
    }
    found = {
        path[:at]
        for path in (now.keys() - before.keys() if vanished else ())
        for at, character in enumerate(path)
        if character == "/" and (name_key(path[at + 1 :]), now[path][1]) in vanished
    }
    return {folder for folder in found if not any(path.startswith(f"{folder}/") for path in before)}


def missing_folders(root: Path, folders: Iterable[str], pages: Collection[str]) -> list[Problem]:
    return [
        Problem(
            folder,
            "This folder is kept from models, but is no longer there.",
            "If it was renamed, see that Settings excludes its new name. Then remove the old one there.",
        )
        for folder in folders
        if not (root / folder).is_dir() and not any(_within(folder, pages))
    ]


def _within(folder: str, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each path below the folder, in whatever case, with the `name_key` of the rest of it."""
    prefix = f"{name_key(folder)}/"
    return ((path, key.removeprefix(prefix)) for path in paths if (key := name_key(path)).startswith(prefix))


def _tidy(folder: str) -> str:
    return folder.strip().replace("\\", "/").removeprefix("./").strip("/")


def _strings(file: Path, key: str) -> list[str]:
    try:
        settings = orjson.loads(file.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return []
    values = (settings.get(key) or []) if isinstance(settings, dict) else None
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{key} is not a list of names")
    return values


def _obsidian_filter(text: str) -> re.Pattern[str]:
    """The start of a path, or a /regular expression/."""
    is_expression = len(text) > 2 and text[0] == text[-1] == "/"
    return re.compile(text[1:-1] if is_expression else "^" + re.escape(name_key(text)), re.IGNORECASE)
