"""Two files with one chat id: telling a sync tool's copy from the user's own, and merging the first kind."""

import re
from dataclasses import replace
from pathlib import Path

from wikichat.formats.chat_file import ChatFile
from wikichat.formats.conflicts import without_conflict_suffix
from wikichat.formats.merge import merge
from wikichat.store.chat_files import folder_of
from wikichat.store.chat_index import Row
from wikichat.store.chat_shelf import MERGED, Shelf, describe

_NUMBERED = re.compile(r"(.*) ([2-9])(\.md)", re.IGNORECASE)


def keeper_and_spare(shelf: Shelf, owner: Row, copy: Row) -> tuple[str, str] | None:
    """None for a copy that the user made."""
    for keeper, spare in ((owner.path, copy.path), (copy.path, owner.path)):
        if _is_conflict_copy(shelf.vault.root, spare, keeper):
            return keeper, spare
    if owner.path.rpartition("/")[2] != copy.path.rpartition("/")[2]:
        return None
    # Moved on one device and continued on another: each file names the folder that it is in.
    files = {row.path: shelf.files.read(row.path).file for row in (owner, copy)}
    moved = {path: file.changed.get("folder", 0) for path, file in files.items()}
    if len(set(moved.values())) == 1 or any(f.stated.get("folder") != folder_of(p) for p, f in files.items()):
        return None
    return max(moved, key=moved.__getitem__), min(moved, key=moved.__getitem__)


def _is_conflict_copy(root: Path, path: str, of: str) -> bool:
    name, other_name = path.rpartition("/")[2], of.rpartition("/")[2]
    if without_conflict_suffix(name) != name:
        return without_conflict_suffix(other_name) == other_name or (len(of), of) < (len(path), path)
    # iCloud counts its copies from 2. Obsidian's "Make a copy" counts from 1.
    numbered = _NUMBERED.fullmatch(path)
    return bool(
        numbered and numbered.expand(r"\1\3") == of and not (root / numbered.expand(r"\1 1\3")).exists()
    )


def merge_copy(shelf: Shelf, keeper: str, spare: str, chat_id: str) -> None:
    kept, other = shelf.files.read(keeper, chat_id), shelf.files.read(spare, chat_id)
    if kept.declared != other.declared:
        return
    file = merge(kept.file, other.file)
    file = replace(file, chat=replace(file.chat, folder=kept.chat.folder))
    if _substance(file) == _substance(kept.file) and not kept.file.merged:
        # Writing would only make a new conflict with the device that merged first.
        shelf.index.put([describe(kept, len(shelf.saved.reconcile(kept.file)))])
    else:
        shelf.save(keeper, file, kept)
        shelf.own_writes.pop(keeper, None)  # Though we wrote it, it is news to the screen.
    shelf.index.set_news(chat_id, MERGED)
    if shelf.files.signature(spare) == other.signature:
        shelf.trash.put(shelf.vault.root / spare, f"{other.chat.title} (copy from sync, merged)")
        shelf.unlist(spare)


def _substance(file: ChatFile) -> tuple[object, ...]:
    chat = replace(
        file.chat, threads=tuple(sorted(file.chat.threads)), visited=(), tags=tuple(sorted(file.chat.tags))
    )
    return chat, chat.children, file.changed, file.preamble, set(file.kept_lines), set(file.stated)
