"""Which file a link means, by Obsidian's rules."""

import posixpath
from collections.abc import Iterable

from wikichat.formats.names import name_key


class LinkTargets:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[tuple[str, str]]] = {}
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
        ranked = [
            (key != wanted, key != f"{folder}/{wanted}", len(path), as_typed not in path, key, path)
            for key, path in self._by_name.get(wanted.rpartition("/")[2], ())
            if key == wanted or (not anchored and key.endswith("/" + wanted))
        ]
        return min(ranked)[-1] if ranked else None

    def slug_of(self, path: str) -> str:
        """The name to link to a file by: with its folders only where another file shares the name."""
        name = path.rpartition("/")[2]
        sharing = self._by_name.get(name_key(name), ())
        slug = path if any(other != path for _, other in sharing) else name
        return slug[:-3] if slug[-3:].lower() == ".md" else slug
