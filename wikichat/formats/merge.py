"""Two copies of one chat become one. Their order does not matter, and merging again changes nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from wikichat.formats import front_matter
from wikichat.formats.chat_file import SETTINGS, ChatFile, fields_of, tag_key
from wikichat.formats.union import Parents, Tombstones, derived_id, nearest, unite
from wikichat.model.chat import MAIN_THREAD, Chat
from wikichat.model.threads import VISITS_KEPT
from wikichat.model.tree import MessageNode, Thread, text_sum


def merge(one: ChatFile, other: ChatFile) -> ChatFile:
    older, newer = sorted((one, other), key=lambda file: (file.chat.updated, file.head, file.preamble))
    settings = {
        key: max((f.changed.get(key, 0), f.chat.updated, getattr(f.chat, key)) for f in (one, other))[2]
        for key in SETTINGS
    }
    chat = replace(
        merge_trees(newer.chat, older.chat),
        created=min(one.chat.created, other.chat.created),
        tags=_tags(newer, older),
        read_only=max(one.chat.read_only, other.chat.read_only),
        **settings,
    )
    shown = set(newer.preamble.split("\n"))
    missing = [line for line in older.preamble.split("\n") if line.strip() and line not in shown]
    return replace(
        newer,
        chat=chat,
        head=newer.head if chat.read_only else _head(newer, older),
        preamble="\n".join([newer.preamble, *missing, ""]) if missing else newer.preamble,
        changed={
            key: max(one.changed.get(key, 0), other.changed.get(key, 0))
            for key in {*one.changed, *other.changed}
        },
        thread_details={**older.thread_details, **newer.thread_details},
        kept_lines=tuple(sorted({*one.kept_lines, *other.kept_lines})),
        warning=newer.warning or older.warning,
    )


def _tags(newer: ChatFile, older: ChatFile) -> tuple[str, ...]:
    """All tags of both, but for those that one copy took off after the other put them on."""
    return tuple(
        tag
        for tag in dict.fromkeys((*newer.chat.tags, *older.chat.tags))
        if max((file.changed.get(tag_key(tag), 0), tag in file.chat.tags) for file in (newer, older))[1]
    )


def _head(newer: ChatFile, older: ChatFile) -> str:
    """The newer front matter, with any property that a person added only to the older."""
    only_older = older.stated.keys() - newer.stated.keys()
    return front_matter.copy_keys(older.head, newer.head, only_older - fields_of(newer.chat).keys())


def merge_trees(one: Chat, other: Chat) -> Chat:
    """`one`, with the messages, threads and deletions of both."""
    one, other = _with_ids_of(other, one), _with_ids_of(one, other)
    tombstones = {
        key: tuple(sorted({*one.deleted.get(key, ()), *other.deleted.get(key, ())}))
        for key in {*one.deleted, *other.deleted}
    }
    nodes, deleted = unite([one.nodes.values(), other.nodes.values()], tombstones, {})
    gone: dict[str, str | None] = {}
    for node in (node for chat in (one, other) for node in chat.nodes.values() if node.id not in nodes):
        gone[node.id] = max(node.parent or "", gone.get(node.id) or "") or None
    candidates = sorted((*one.threads, *other.threads), key=lambda thread: thread.id)
    threads, active = settle_threads(candidates, (one.thread, other.thread), nodes, deleted, gone)
    earlier, later = sorted((chat.thread.updated, chat.visited) for chat in (one, other))
    latest_first = dict.fromkeys(reversed((*earlier[1], *later[1])))
    visited = tuple(node_id for node_id in reversed(latest_first) if node_id in nodes)[-VISITS_KEPT:]
    return replace(one, nodes=nodes, threads=threads, active_thread=active, deleted=deleted, visited=visited)


def _with_ids_of(other: Chat, chat: Chat) -> Chat:
    """A message known only from a transcript takes the id of its match in the other copy."""
    strangers = {key for key, node in chat.nodes.items() if not node.at and key not in other.nodes}
    if not strangers:
        return chat
    matches = {
        (node.parent, node.role, node.label, text_sum(node.text)): node.id
        for node in other.nodes.values()
        if node.at and node.id not in chat.nodes
    }
    ids: dict[str | None, str] = {}
    nodes = {}
    for node in chat.nodes.values():
        parent = ids.get(node.parent, node.parent)
        if node.id in strangers:
            ids[node.id] = matches.pop((parent, node.role, node.label, text_sum(node.text)), node.id)
        node_id = ids.get(node.id, node.id)
        nodes[node_id] = node._replace(id=node_id, parent=parent)
    threads = tuple(t._replace(current_node=ids.get(t.current_node, t.current_node)) for t in chat.threads)
    return replace(chat, nodes=nodes, threads=threads)


def settle_threads(
    versions: Sequence[Thread],
    active: Collection[Thread],
    nodes: Mapping[str, MessageNode],
    deleted: Tombstones,
    gone: Parents,
) -> tuple[tuple[Thread, ...], str]:
    """One version of each thread, each at a message that exists, and the id of the active one."""
    ancestors = dict(gone)
    depths: dict[str | None, int] = {None: 0}

    def placed(thread: Thread) -> Thread:
        return thread._replace(current_node=nearest(thread.current_node, nodes, ancestors))

    def rank(thread: Thread) -> tuple[str, int, str, str, str]:
        if len(depths) == 1:
            for node in nodes.values():
                depths[node.id] = depths[node.parent] + 1
        return thread.updated, depths[thread.current_node], thread.current_node or "", thread.name, thread.id

    threads: dict[str, Thread] = {}
    living = [placed(thread) for thread in versions if thread.id not in deleted]
    for thread in living:
        threads[thread.id] = max(thread, threads[thread.id], key=rank) if thread.id in threads else thread
    for thread in living:
        # One device named a thread while the other moved it: the name stays where it was given.
        if thread.name and not threads[thread.id].name:
            spare_id = derived_id(thread.id, thread.name)
            if spare_id not in deleted:
                threads.setdefault(spare_id, thread._replace(id=spare_id))
    if not threads:
        thread_id = MAIN_THREAD
        while thread_id in deleted:
            thread_id = derived_id(thread_id)
        threads[thread_id] = max(map(placed, versions), key=rank)._replace(id=thread_id, name="")
    choices = [threads[thread.id] for thread in active if thread.id in threads] or list(threads.values())
    chosen = max(choices, key=rank) if len(choices) > 1 else choices[0]
    return tuple(threads.values()), chosen.id
