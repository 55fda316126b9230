"""Reading a chat file, in whatever state people and sync tools have left it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from wikichat.formats import front_matter
from wikichat.formats.binding import Bound, bind_sealed, bind_unsealed
from wikichat.formats.chat_file import SERVER_KEY, ChatFile, Recorded
from wikichat.formats.conflicts import conflict_sides, without_conflict_suffix, without_markers
from wikichat.formats.front_matter import Value, as_bool, as_tags, as_text
from wikichat.formats.merge import merge, settle_threads
from wikichat.formats.names import name_key
from wikichat.formats.stamps import read_stamp
from wikichat.formats.transcript import MAX_MESSAGES, read_body
from wikichat.formats.tree_block import Tree, read_trees
from wikichat.formats.union import derived_id
from wikichat.model.chat import INBOX, MAIN_THREAD, Chat, default_title
from wikichat.model.errors import WikichatError
from wikichat.model.settings import ModelRef
from wikichat.model.tree import MessageNode, Thread

_EMPTY = re.compile("[\ufeff\0 \t\r\n]*+")
_HEADING = re.compile(r"^# +(\S.*)", re.MULTILINE)
_ID_OR_TITLE = re.compile(r"^(id|title): +(.+)", re.MULTILINE)
_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:-(\d\d)(\d\d))?")


class UnavailableError(WikichatError):
    """A chat's file is there but cannot be read as it is now. It is never written over."""


class Origin(NamedTuple):
    """What stands in for front matter that a file lacks."""

    name: str = "chat.md"
    modified: str = "1970-01-01T00:00:00Z"
    id: str = ""


def id_from_name(name: str) -> str:
    return derived_id(name_key(without_conflict_suffix(name)), length=12)


def read_chat(
    data: bytes,
    origin: Origin = Origin(),  # noqa: B008 (immutable)
    known: Callable[[], Sequence[MessageNode]] = tuple,
) -> ChatFile:
    """`known` gives the messages that this device saved, and is asked only if the seal is wrong."""
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnavailableError(f"Line {line} is not UTF-8 text.", "Save the file as UTF-8.") from error
    if _EMPTY.fullmatch(text):
        raise UnavailableError("The file is empty.", "Wait for sync to finish, or delete it.")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    sides = conflict_sides(text)
    try:
        file = reduce(merge, (_read(side, origin, known, trusted=len(sides) == 1) for side in sides))
        tangled = bool(file.chat.read_only) and (len(sides) > 1 or without_markers(file.head) != file.head)
    except UnavailableError:
        if len(sides) == 1:
            raise
        tangled = True
    if tangled:  # Markers that were committed, and then merged again, no longer pair up.
        file = _read(without_markers(text), origin, known, trusted=False)
    return replace(file, merged=True) if tangled or len(sides) > 1 else file


def _read(text: str, origin: Origin, known: Callable[[], Sequence[MessageNode]], trusted: bool) -> ChatFile:
    fields, head, rest, error = front_matter.parse(text)
    if error:
        fields = {key: value.strip("\"' \r") for key, value in _ID_OR_TITLE.findall(head)}
    newline = "\r\n" if text[: text.find("\n")].endswith("\r") else "\n"
    rest = rest.removeprefix("\ufeff")
    body = read_body(rest)
    if not head and not body.blocks and rest.startswith("---"):
        raise UnavailableError(
            "Its front matter has no end.", "Wait for sync to finish, or add a line of ---."
        )
    if len(body.blocks) > MAX_MESSAGES or sum(tree.count("\n") for tree in body.trees) > 4 * MAX_MESSAGES:
        raise UnavailableError(f"It has more than {MAX_MESSAGES:,} messages.", "Split it in a text editor.")
    tree = read_trees(body.trees)
    stated = _stated(fields)
    chat_id = as_text(fields.get("id")) or origin.id or id_from_name(origin.name)
    seal = tree.seal if trusted else ""
    bound = bind_sealed(body.blocks, tree) if seal else bind_unsealed(body.blocks, tree, known())
    threads, active = _threads(tree, bound)

    created, updated = str(stated.get("created", "")), str(stated.get("updated", ""))
    unclear = [key for key in ("created", "updated") if as_text(fields.get(key)) and not stated[key]]
    if not seal and body.trees:
        updated = max(updated, read_stamp(max((node.at for node in bound.nodes.values()), default="")))
    updated = updated or origin.modified
    chat = Chat(
        chat_id,
        _title(fields.get("title"), body.preamble, bound, origin.name),
        created or _date_in(origin.name) or updated,
        updated,
        as_text(fields.get("folder")) or INBOX,
        _model(fields),
        as_bool(fields.get("pinned")),
        as_tags(fields.get("tags", fields.get("tag"))),
        bound.nodes,
        threads,
        active,
        bound.deleted,
        tuple(node_id for node_id in tree.visited if node_id in bound.nodes),
        error or ("A newer version of wikichat saved it." if tree.newer else ""),
    )
    warning = ""
    if tree.damaged:
        warning = (
            f"Its tree block has a line that is not a record, and is kept as it is: {tree.damaged[0][:60]}"
        )
    elif unclear:
        warning = (
            f"“{unclear[0]}: {as_text(fields[unclear[0]])[:40]}” is not a clear date, such as 2026-05-23."
        )
    kept_lines = tuple(sorted({*tree.unknown, *tree.damaged}))
    merged = bool(body.trees) and not seal
    return ChatFile(
        chat,
        head,
        stated,
        body.preamble,
        newline,
        tree.changed,
        tree.thread_details,
        kept_lines,
        seal,
        tuple(bound.nodes[node_id] for node_id in bound.typed),
        merged,
        warning,
        Recorded(list(bound.nodes.values()), tree.records, tree.lines) if bound.as_recorded else Recorded(),
    )


def _model(fields: dict[str, Any]) -> str:
    name, server = ModelRef.parse(as_text(fields.get("model")))
    return name and str(ModelRef(name, server or as_text(fields.get(SERVER_KEY)).lower()))


def _stated(fields: dict[str, Any]) -> dict[str, Value]:
    readers: dict[str, Callable[[object], Value]] = {
        "created": lambda value: read_stamp(as_text(value)),
        "updated": lambda value: read_stamp(as_text(value)),
        "pinned": as_bool,
        "tags": as_tags,
        "message_count": lambda value: (
            int(digits[0]) if (digits := re.fullmatch(r"\d{1,9}", as_text(value))) else -1
        ),
    }
    return {key: readers.get(key, as_text)(value) for key, value in fields.items()}


def _threads(tree: Tree, bound: Bound) -> tuple[tuple[Thread, ...], str]:
    whole = [Thread(MAIN_THREAD, "", bound.last, "")]
    known = {None, *bound.nodes, *bound.gone} if tree.threads else set()
    usable = [t if t.current_node in known else t._replace(current_node=bound.last) for t in tree.threads]
    threads, active = settle_threads(usable or whole, tree.active, bound.nodes, bound.deleted, bound.gone)
    if bound.last_is_new:
        threads = tuple(t._replace(current_node=bound.last) if t.id == active else t for t in threads)
    return threads, active


def _title(stated: object, preamble: str, bound: Bound, name: str) -> str:
    if title := stated.strip() if isinstance(stated, str) else as_text(stated):
        return title
    if heading := _HEADING.search(preamble):
        return heading[1].strip()
    first = next(iter(bound.nodes.values()), None)
    return default_title(first.text if first else name.rpartition(".")[0])


def _date_in(name: str) -> str:
    dated = _DATED_NAME.match(name)
    return read_stamp("{}T{}:{}".format(*dated.groups("00"))) if dated else ""
