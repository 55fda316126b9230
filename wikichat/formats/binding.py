"""Matching the transcript's blocks with the tree's records, whoever has edited or merged the file."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple
from zlib import crc32

from wikichat.formats.transcript import Block
from wikichat.formats.tree_block import Record, Tree
from wikichat.formats.union import as_tree, derived_id, unite
from wikichat.model.tree import MessageNode, text_sum

_Key = tuple[str, str, str]
"""Role, label and sum."""
_LOOSER: tuple[Callable[[_Key], Hashable], ...] = (lambda key: (key[0], key[2]), lambda key: key[:2])


class Bound(NamedTuple):
    nodes: dict[str, MessageNode]
    deleted: dict[str, tuple[str, ...]]
    gone: dict[str, str | None]
    """The parents of records that became no node."""
    last: str | None = None
    """The last block's node."""
    last_is_new: bool = False
    as_recorded: bool = False
    """Whether the nodes are just what the records say, and in their order."""
    typed: Sequence[str] = ()
    """The nodes whose text no record knows."""


def bind_sealed(blocks: list[Block], tree: Tree) -> Bound:
    """The records are as we wrote them, so every difference in the transcript is a person's doing."""
    shown = [record for record in tree.records if record[1]]
    nodes = {node.id: node for node, _ in tree.records}
    if len(shown) == len(blocks):
        for (node, digest), (role, label, text, saved) in zip(shown, blocks, strict=True):
            node_id, parent, its_role, _, its_label, at, model, status, _, was, details = node
            if its_label != label or its_role != role:
                break
            if digest != crc32(text.encode()).to_bytes(4).hex() and digest != text_sum(text):
                break
            values = node_id, parent, role, text, label, at, model, status, saved, was, details
            nodes[node_id] = MessageNode._make(values)
        else:
            ordered, last = as_tree(nodes, {}), shown[-1][0].id if shown else None
            as_recorded = ordered is nodes and len(nodes) == len(tree.records)
            return Bound(ordered, tree.deleted, {}, last, as_recorded=as_recorded)

    keys = [(block.role, block.label, text_sum(block.text)) for block in blocks]
    matches = _match(keys, [(node.role, node.label, digest) for node, digest in shown])
    unbound = [shown[index] for index in sorted(set(range(len(shown))) - set(matches.values()))]
    deleted = tree.deleted | {node.id: (*node.was, digest) for node, digest in unbound}
    gone = {node.id: node.parent for node, _ in unbound}
    following = dict(zip([-1, *sorted(matches.values())], sorted(matches.values()), strict=False))
    namer = _Namer({*nodes, *deleted})
    previous, previous_index, inserted = None, -1, False
    typed = []
    for position, block in enumerate(blocks):
        if position in matches:
            index = matches[position]
            node, digest = shown[index]
            was = node.was if digest == keys[position][2] else (*node.was, digest)
            parent = previous if inserted and following.get(previous_index) == index else node.parent
            node = node._replace(
                parent=parent, label=block.label, text=block.text, saved=block.saved, was=was
            )
            previous_index = index
        else:
            node, digest = namer.new_node(block, previous), ""
        if digest != keys[position][2]:
            typed.append(node.id)
        nodes[node.id], previous, inserted = node, node.id, position not in matches
    kept = {key: node for key, node in nodes.items() if key not in gone}
    return Bound(as_tree(kept, gone), deleted, gone, previous, inserted, typed=typed)


def _match(blocks: Sequence[_Key], records: Sequence[_Key]) -> dict[int, int]:
    """Record index by block index."""
    # Taking the untouched ends first tells apart messages that have the same words and time.
    shortest = min(len(blocks), len(records))
    head = next((i for i in range(shortest) if blocks[i] != records[i]), shortest)
    tail = next((i for i in range(shortest - head) if blocks[-1 - i] != records[-1 - i]), shortest - head)
    matches = {i: i for i in range(head)} | {len(blocks) - i: len(records) - i for i in range(1, tail + 1)}
    free: dict[Hashable, deque[int]] = {}
    for index in range(head, len(records) - tail):
        free.setdefault(records[index], deque()).append(index)
    for position in range(head, len(blocks) - tail):
        if free.get(blocks[position]):
            matches[position] = free[blocks[position]].popleft()

    for looser in _LOOSER:
        # A block may take only a record in its own gap: the one that follows the same bound neighbour.
        bound, free, neighbour = set(matches.values()), {}, -1
        for index, key in enumerate(records):
            if index in bound:
                neighbour = index
            else:
                free.setdefault((neighbour, looser(key)), deque()).append(index)
        neighbour = -1
        for position, key in enumerate(blocks):
            if position in matches:
                neighbour = matches[position]
            elif candidates := free.get((neighbour, looser(key))):
                matches[position] = candidates.popleft()

    order = [matches[position] for position in sorted(matches)]
    if order != sorted(order):  # Blocks were moved, so one that was also reworded has left its gap.
        left = {records[index][:2]: index for index in sorted(set(range(len(records))) - set(order))}
        for position, key in enumerate(blocks):
            if position not in matches and key[:2] in left:
                matches[position] = left.pop(key[:2])
    return matches


def bind_unsealed(blocks: list[Block], tree: Tree, known: Sequence[MessageNode]) -> Bound:
    """A tool may have merged the text, so nothing counts as edited or deleted, and `known` fills the gaps."""
    keys = [(block.role, block.label, text_sum(block.text)) for block in blocks]
    by_key = dict(zip(keys, blocks, strict=True))
    records: list[Record] = [*tree.records, *((node, "") for node in known)]
    versions: list[MessageNode] = []
    gone: dict[str, str | None] = {}
    # By key and parent, for the block that follows its parent, and by key alone.
    named: dict[Hashable, MessageNode] = {}
    for node, digest in records:
        key = (node.role, node.label, digest or text_sum(node.text))
        if digest and key not in by_key:
            gone[node.id] = node.parent
            continue
        if key in by_key:
            node = node._replace(text=by_key[key].text, saved=by_key[key].saved if digest else node.saved)
            named.setdefault((key, node.parent), node)
            named.setdefault(key, node)
        versions.append(node)

    present = {node.id for node in versions}
    namer = _Namer({*present, *gone, *tree.deleted})
    recorded_headers = {(node.role, node.label) for node, _ in tree.records}
    typed: list[MessageNode] = []
    adopted: dict[str, str | None] = {}
    previous, last_is_new = None, False
    for key, block in zip(keys, blocks, strict=True):
        found = named.get((key, previous)) or named.get(key)
        if found is None:
            typed.append(namer.new_node(block, previous))
        elif found.parent is not None and found.parent not in present and found.id != previous:
            adopted.setdefault(found.id, previous)
        previous = found.id if found else typed[-1].id
        last_is_new = found is None and key[:2] not in recorded_headers
    versions = [node._replace(parent=adopted[node.id]) if node.id in adopted else node for node in versions]
    nodes, deleted = unite([[*versions, *typed]], tree.deleted, gone)
    gone |= {node.id: node.parent for node in versions if node.id not in nodes}
    return Bound(nodes, deleted, gone, previous, last_is_new)


class _Namer:
    """Gives a block that has no record the id that every device would give it."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._latest: dict[str, str] = {}

    def new_node(self, block: Block, parent: str | None) -> MessageNode:
        first = derived_id(parent, block.role, block.label)
        node_id = self._latest.get(first, first)
        while node_id in self._taken:
            node_id = derived_id(node_id)
        self._taken.add(node_id)
        self._latest[first] = node_id
        return MessageNode(node_id, parent, block.role, block.text, block.label, saved=block.saved)
