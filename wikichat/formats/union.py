"""Making one tree out of several versions of its messages, without losing any text."""

import hashlib
import heapq
from collections import deque
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import accumulate

import orjson

from wikichat.model.tree import MessageNode, id_from, text_sum

Tombstones = Mapping[str, tuple[str, ...]]
Parents = Mapping[str, str | None]


def derived_id(*parts: str | None, length: int = 8) -> str:
    """An id that every device works out alike."""
    digest = hashlib.sha256(repr(parts).encode(errors="backslashreplace")).digest()
    return id_from(digest[:length])


def history(node: MessageNode) -> tuple[str, ...]:
    return (*node.was, text_sum(node.text))


def supersedes(node: MessageNode, other: MessageNode) -> bool:
    """Whether `node` has the text of `other`, or is a later version of it."""
    if node.text == other.text:
        return True
    ours, theirs = history(node), history(other)
    return ours[-1] == theirs[-1] or ours[: len(theirs)] == theirs


def is_deleted(node: MessageNode, deleted: Tombstones) -> bool:
    return node.id in deleted and set(history(node)) <= set(deleted[node.id])


def sibling_id(node: MessageNode) -> str:
    """The id of a version that had to give up its own to another text."""
    return derived_id(node.id, text_sum(node.text))


def unite(
    copies: Sequence[Iterable[MessageNode]], deleted: Tombstones, absent: Parents
) -> tuple[dict[str, MessageNode], dict[str, tuple[str, ...]]]:
    """The nodes of all copies, and the tombstones that still hold. The order of `copies` does not matter.

    `absent` gives the parents of nodes that are known of but have no text anywhere.
    """
    versions: dict[str, list[MessageNode]] = {}
    parents: dict[str, set[str]] = {}  # "" stands for none.
    orders: list[dict[str, None]] = []
    for copy in copies:
        orders.append({})
        for node in copy:
            versions.setdefault(node.id, []).append(node)
            parents.setdefault(node.id, set()).add(node.parent or "")
            orders[-1][node.id] = None

    nodes: dict[str, MessageNode] = {}
    pending = deque(sorted(versions))
    while pending:
        node_id = pending.popleft()
        nodes[node_id], *rivals = _distinct(versions[node_id], versions, deleted)
        for rival in rivals:
            rival_id = sibling_id(rival)
            versions.setdefault(rival_id, []).append(rival._replace(id=rival_id))
            parents.setdefault(rival_id, set()).update(parents[node_id])
            pending.append(rival_id)

    doomed = {node_id for node_id, node in nodes.items() if is_deleted(node, deleted)}
    # A copy that deleted a node moved or deleted its children, so a child that never left it is new.
    for survivor in nodes.keys() - doomed:
        while len(parents[survivor]) == 1 and (survivor := min(parents[survivor])) in doomed:
            doomed.remove(survivor)
    chosen = _deepest_parents(parents, doomed)
    living = {key: node._replace(parent=chosen[key]) for key, node in nodes.items() if key not in doomed}
    tree = as_tree(living, {**absent, **chosen})
    tree = as_tree({key: tree[key] for key in _in_order(tree, orders)}, {})
    return tree, {key: sums for key, sums in sorted(deleted.items()) if key not in tree}


def _deepest_parents(parents: Mapping[str, set[str]], doomed: Container[str]) -> dict[str, str | None]:
    """Depth is that of the merged tree, so that merging the result again makes the same choices."""
    depths: dict[str, int] = {}
    chosen: dict[str, str | None] = {}
    entered: set[str] = set()
    stack = sorted(parents)
    while stack:
        key = stack.pop()
        if key not in entered:
            entered.add(key)
            stack += [key, *sorted(up for up in parents[key] if up in parents and up not in entered)]
        elif key not in chosen:
            depth, parent = max((depths.get(up, 0 if not up else -1), up) for up in parents[key])
            depths[key], chosen[key] = max(depth, 0) + (key not in doomed), parent or None
    return chosen


def _in_order(nodes: Mapping[str, MessageNode], orders: Iterable[Iterable[str]]) -> Iterable[str]:
    """By time, but never putting siblings against the order that a copy has already shown them in."""
    followers: dict[str, list[str]] = {key: [] for key in nodes}
    waiting = dict.fromkeys(nodes, 0)
    for order in orders:
        last: dict[str | None, str] = {}
        for node in (nodes[key] for key in order if key in nodes):
            if node.parent in last:
                followers[last[node.parent]].append(node.id)
                waiting[node.id] += 1
            last[node.parent] = node.id
    by_time = sorted((node.at, key) for key, node in nodes.items())
    ready = [entry for entry in by_time if not waiting[entry[1]]]
    placed: dict[str, None] = {}
    deadlocked = iter(by_time)  # Where the copies disagree, time decides.
    while len(placed) < len(nodes):
        _, key = heapq.heappop(ready) if ready else next(deadlocked)
        if key not in placed:
            placed[key] = None
            for follower in followers[key]:
                waiting[follower] -= 1
                if not waiting[follower]:
                    heapq.heappush(ready, (nodes[follower].at, follower))
    return placed


def _distinct(versions: list[MessageNode], ids: Container[str], deleted: Tombstones) -> list[MessageNode]:
    """The versions that no other supersedes, led by the one that keeps the id."""
    if all(version is versions[0] or version == versions[0] for version in versions):
        return versions[:1]
    distinct: dict[str, MessageNode] = {}
    successors: dict[int, str] = {}
    for version in sorted(versions, key=_rank, reverse=True):
        past = history(version)
        later = distinct.get(past[-1]) or distinct.get(successors.get(_chain(past)[-1], ""))
        if later is None:
            distinct[past[-1]] = version
            for earlier in _chain(version.was):
                successors.setdefault(earlier, past[-1])
            continue
        distinct[text_sum(later.text)] = later._replace(
            at=later.at or version.at,
            model=later.model or version.model,
            saved=tuple(dict.fromkeys((*later.saved, *version.saved))),
            details={**version.details, **later.details},
        )
    alive = [node for node in distinct.values() if not is_deleted(node, deleted)] or [*distinct.values()][:1]
    # A version that an earlier merge has already set aside stays there.
    return sorted(alive, key=lambda node: sibling_id(node) in ids or sibling_id(node) in deleted)


def _chain(sums: Iterable[str]) -> list[int]:
    """A hash of each beginning of a history."""
    return list(accumulate(sums, lambda before, digest: hash((before, digest)), initial=0))[1:]


def _rank(node: MessageNode) -> tuple[object, ...]:
    details = orjson.dumps(dict(node.details), option=orjson.OPT_SORT_KEYS)
    version = len(node.was), node.was, node.text, node.status == "complete"
    return (
        *version,
        len(node.saved),
        len(details),
        details,
        node.saved,
        node.status,
        node.at,
        node.model,
        node.label,
        node.role,
    )


def as_tree(nodes: dict[str, MessageNode], gone: Parents) -> dict[str, MessageNode]:
    """Parents first, siblings as given. Orphans go to their nearest ancestor, and cycles are cut."""
    seen: set[str | None] = {None}
    for node in nodes.values():
        if node.parent not in seen:
            break
        seen.add(node.id)
    else:
        return nodes

    ancestors = dict(gone)
    parents = {key: nearest(node.parent, nodes, ancestors) for key, node in nodes.items()}
    reached_from: dict[str, str] = {}
    for start in sorted(nodes):
        at: str | None = start
        while at is not None and at not in reached_from:
            reached_from[at], at = start, parents[at]
        if at is not None and reached_from[at] == start:
            parents[at] = None
    children: dict[str | None, list[str]] = {}
    for key in reversed(nodes):
        children.setdefault(parents[key], []).append(key)
    tree, stack = {}, children.get(None, [])
    while stack:
        key = stack.pop()
        tree[key] = nodes[key]._replace(parent=parents[key])
        stack += children.get(key, ())
    return tree


def nearest(node_id: str | None, nodes: Mapping[str, MessageNode], gone: dict[str, str | None]) -> str | None:
    """The node, or else its closest ancestor that still exists. Shortens the chains in `gone` as it goes."""
    climbed = []
    while node_id is not None and node_id not in nodes:
        climbed.append(node_id)
        node_id = gone.pop(node_id, None)
    gone.update(dict.fromkeys(climbed, node_id))
    return node_id
