"""Writing, moving and finding files so that a crash at any instant leaves a whole one."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

Stamp = tuple[int, int]
"""Modification time in nanoseconds, and size."""


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_size


def sync_folder(folder: Path) -> None:
    """Make a rename in `folder` durable. Windows cannot open a folder, and journals renames itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomically(path: Path, data: bytes, *, mode: int = 0o666, durable: bool = True) -> None:
    """Replace or create a file whole. An existing file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Sync tools and Obsidian leave a hidden name ending in .tmp alone.
    temporary = path.with_name(f".wikichat-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with contextlib.suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    if durable:
        sync_folder(path.parent)


def walk_markdown(
    folder: Path, prefix: str = "", skip: Callable[[str], bool] = lambda path: False
) -> Iterator[tuple[str, Stamp]]:
    """Each markdown file below `folder`, as `prefix` plus its POSIX path, outside dot-folders."""
    pending = [(os.fspath(folder), prefix)]
    seen: set[str] = set()
    while pending:
        directory, relative = pending.pop()
        if (real := os.path.realpath(directory)) in seen:
            continue
        seen.add(real)
        with contextlib.suppress(FileNotFoundError), os.scandir(directory) as entries:
            for entry in entries:
                path = relative + entry.name
                if entry.name.startswith(".") or skip(path):
                    continue
                with contextlib.suppress(OSError):
                    if entry.is_dir():
                        # Links wait their turn, so that a real folder is found under its own name.
                        pending.insert(0 if entry.is_symlink() else len(pending), (entry.path, path + "/"))
                    elif entry.name.lower().endswith(".md"):
                        yield path, stamp_of(entry.stat())
