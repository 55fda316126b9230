"""Writing, moving and finding files so that a crash at any instant leaves a whole one."""

import contextlib
import errno
import fnmatch
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from wikichat.formats.names import distinct_name, name_key
from wikichat.model.errors import WikichatError

T = TypeVar("T")
Stamp = tuple[int, int]
"""Modification time in nanoseconds, and size."""

TEMPORARY = ".wikichat-*.tmp"
"""Obsidian and most sync tools leave a hidden name ending in .tmp alone."""
SHARING_WAITS = (0.01, 0.03, 0.1, 0.3, 1.0) if os.name == "nt" else ()
"""Windows refuses to rename a file that another program has open, or to open one during its renaming."""


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_size


@contextlib.contextmanager
def writing(action: str) -> Iterator[None]:
    """Turns a failure of the disk into "Could not `action`", with its cause and the next step."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause, step = "the disk is full", "Free some space and try again."
        elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
            cause, step = "the file or its folder is read-only", "Allow writing to it and try again."
        else:
            cause, step = str(error.strerror or error).lower(), "Check the folder and try again."
        raise WikichatError(f"Could not {action}: {cause}.", step) from error


def _flush(descriptor: int) -> None:
    if sys.platform in ("darwin", "ios"):  # There, fsync stops at the drive's own cache.
        import fcntl

        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, getattr(fcntl, "F_FULLFSYNC", 51))
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make a rename in `folder` durable. Windows, and some network and phone storage, cannot be asked to."""
    if os.name == "posix":
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                _flush(descriptor)
            finally:
                os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        sync_folder(folder.parent)


def despite_sharing(attempt: Callable[[], T]) -> T:
    for wait in SHARING_WAITS:
        with contextlib.suppress(PermissionError):
            return attempt()
        time.sleep(wait)
    return attempt()


def write_atomically(
    path: Path,
    data: bytes,
    *,
    mode: int = 0o666,
    durable: bool = True,
    flush_folder: bool = True,
    last_check: Callable[[], None] = lambda: None,
) -> os.stat_result:
    """Replace or create a file whole. An existing file keeps its permissions, and a link stays a link.

    `last_check` runs just before the old file goes, and may raise to keep it.
    """
    if path.is_symlink():
        path = Path(os.path.realpath(path))
    _make_folder(path.parent)
    temporary = path.with_name(TEMPORARY.replace("*", os.urandom(6).hex()))

    def put_in_place() -> None:
        last_check()
        os.replace(temporary, path)

    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with contextlib.suppress(OSError):  # A new file has none to keep, and nor has a phone's storage.
                os.chmod(temporary, stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            if durable:
                _flush(file.fileno())
        status = temporary.stat()
        despite_sharing(put_in_place)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise
    if durable and flush_folder:
        sync_folder(path.parent)
    return status


def half_written(folder: Path) -> list[Path]:
    """The temporary files in a folder: those of writes under way, or that a crash cut short."""
    with contextlib.suppress(OSError):
        hidden = [name for name in os.listdir(folder) if name[0] == "."]
        return [folder / name for name in fnmatch.filter(hidden, TEMPORARY)]
    return []


def free_path(path: Path) -> Path:
    """`path`, or a numbered one beside it if any system would take its name for one that is there."""
    taken = set(map(name_key, os.listdir(path.parent))) if path.parent.is_dir() else set()
    return path.with_name(distinct_name(path.stem, path.suffix, taken))


def move_file(source: Path, target: Path) -> None:
    """One rename, and never over another file."""
    _make_folder(target.parent)
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, f"{target.name} is already there")
    try:
        despite_sharing(lambda: os.rename(source, target))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        write_atomically(target, source.read_bytes())  # A linked folder can lie on another disk.
        source.unlink()
    sync_folder(target.parent)
    sync_folder(source.parent)


def is_inside(path: str) -> bool:
    """Whether a relative path stays in the vault and out of its hidden folders."""
    parts = path.replace("\\", "/").split("/")
    return (
        "\0" not in path
        and all(part and part[0] != "." for part in parts)
        and not os.path.splitdrive(path)[0]
    )


def walk_markdown(
    folder: Path,
    prefix: str = "",
    skip: Callable[[str], bool] = lambda path: False,
    unreadable: Callable[[str, OSError], None] = lambda path, error: None,
    entering: Callable[[str], None] = lambda directory: None,
) -> Iterator[tuple[str, Stamp]]:
    """Each markdown file below `folder`, as `prefix` plus its POSIX path, outside dot-folders."""
    pending = [(os.fspath(folder), prefix)]
    seen: set[str] = set()
    while pending:
        directory, relative = pending.pop()
        if (real := os.path.realpath(directory)) in seen:
            continue
        seen.add(real)
        entering(directory)
        try:
            with os.scandir(directory) as listing:
                entries = list(listing)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                unreadable(relative, error)
            continue
        for entry in entries:
            path = relative + entry.name
            if entry.name[0] == "." or skip(path):
                continue
            try:
                if entry.is_dir():
                    # Links wait their turn, so that a real folder is found under its own name.
                    pending.insert(0 if entry.is_symlink() else len(pending), (entry.path, path + "/"))
                elif path[-3:].lower() == ".md":
                    yield path, stamp_of(entry.stat())
            except OSError:  # A link to nowhere, or a file that has just gone.
                continue
