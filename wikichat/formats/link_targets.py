"""Which file a link means, by Obsidian's rules."""

import posixpath
from collections.abc import Iterable, Mapping

from wikichat.formats.names import name_key

CASE_TWINS = 8


class LinkTargets:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[tuple[str, str]]] = {}
        self._by_ending: dict[str, dict[str, list[str]]] = {}
        for path in paths:
            key = name_key(path)
            self._by_name.setdefault(key.rpartition("/")[2], []).append((key, path))

    def resolve(self, target: str, from_path: str = "") -> str | None:
        wanted, folder = name_key(target), name_key(from_path.rpartition("/")[0])
        anchored = wanted.startswith(("/", "./", "../"))
        if anchored:
            wanted = posixpath.normpath(posixpath.join(folder, wanted)).lstrip("/")
        for name in (wanted, wanted + ".md"):
            if found := self._best(name, folder, anchored, target):
                return found
        return None

    def _best(self, wanted: str, folder: str, anchored: bool, as_typed: str) -> str | None:
        endings = self._endings(wanted.rpartition("/")[2])
        for ending in (f"/{wanted}",) if anchored else (f"/{wanted}", f"/{folder}/{wanted}", wanted):
            if paths := endings.get(ending):
                # Of names that differ only in case, the one that was typed.
                return next((path for path in paths[:CASE_TWINS] if as_typed in path), paths[0])
        return None

    def _endings(self, name: str) -> Mapping[str, list[str]]:
        """The shortest paths to this name, for each way to end one. A whole path starts with a slash."""
        if name not in self._by_name:
            return {}
        if name not in self._by_ending:
            endings: dict[str, list[str]] = {}
            for key, path in sorted(self._by_name[name], key=lambda file: (len(file[1]), file)):
                parts = key.split("/")
                for ending in (f"/{key}", *("/".join(parts[at:]) for at in range(1, len(parts)))):
                    shortest = endings.setdefault(ending, [])
                    if not shortest or len(shortest[0]) == len(path):
                        shortest.append(path)
            self._by_ending[name] = endings
        return self._by_ending[name]

    def slug_of(self, path: str) -> str:
        """The name to link to a file by: with its folders only where another file shares the name."""
        name = path.rpartition("/")[2]
        sharing = self._by_name.get(name_key(name), ())
        slug = path if any(other != path for _, other in sharing) else name
        return slug[:-3] if slug[-3:].lower() == ".md" else slug
