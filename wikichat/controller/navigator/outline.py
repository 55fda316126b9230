"""A chat's tree, cut down to what is worth drawing.

Long runs without a fork are folded, and so is whatever lies far from the message in focus.
An outline therefore has a bounded size, whatever the size of the chat.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from wikichat.model.chat import Chat

MOST_ITEMS = 80
SHORTEST_FOLD = 3
KEPT_AT_ENDS = 2
"""A question and its answer, at each end of a run."""


@dataclass(eq=False)
class Item:
    kind: Literal["start", "message", "run", "beyond"]
    """A run is folded messages in a line. Beyond is all that was left out in one direction."""
    nodes: Sequence[str] = ()
    """The message, or those of a run, or the nearest one beyond."""
    count: int = 0
    """How many messages it stands for, with all that are below it. For beyond, only those left out."""
    on_path: bool = False
    parent: "Item | None" = field(default=None, repr=False)
    children: list["Item"] = field(default_factory=list, repr=False)

    @property
    def node(self) -> str:
        return self.nodes[0] if self.nodes else ""

    def add(self, child: "Item") -> "Item":
        child.parent = self
        self.children.append(child)
        return child


def outline(chat: Chat, focus: str | None, unfolded: Collection[str] = ()) -> list[Item]:
    """The items around `focus`, parents first. The first is the only root."""
    path = {node.id for node in chat.path}
    places = [
        thread.current_node for thread in chat.threads if thread.name or thread.id == chat.active_thread
    ]
    kept = {focus, *unfolded, *places, *(chat.nodes[place].parent for place in places if place)}
    items = _fold_runs(chat, kept, path)
    for item in reversed(items):
        if item.parent:
            item.parent.count += item.count
    near = _nearest(next((item for item in items if item.node == focus), items[0]))
    return _trimmed([item for item in items if item in near], near, len(chat.nodes))


def reading_order(items: Sequence[Item]) -> Iterator[tuple[Item, int]]:
    """Items with their indents. At a fork the side branches come first, and the main one stays unindented."""
    pending = [(items[0], 0)]
    while pending:
        item, indent = pending.pop()
        yield item, indent
        if item.children:
            main = max(reversed(item.children), key=lambda child: (child.on_path, child.count))
            pending.append((main, indent))
            pending += [(child, indent + 1) for child in reversed(item.children) if child is not main]


def _fold_runs(chat: Chat, kept: Collection[str | None], path: Collection[str]) -> list[Item]:
    children = chat.children
    items = [Item("start", on_path=True)]
    branches = [(items[0], root) for root in children.get(None, ())]
    for above, first in branches:  # The list grows as it is walked, so depth needs no recursion.
        run = [first]
        while len(below := children.get(run[-1], ())) == 1:
            run.append(below[0])
        for nodes in _grouped(run, kept):
            kind: Literal["run", "message"] = "run" if len(nodes) > 1 else "message"
            items.append(above := above.add(Item(kind, nodes, len(nodes), nodes[0] in path)))
        branches += [(above, child) for child in below]
    if len(items[0].children) == 1:
        del items[0]
        items[0].parent = None
    return items


def _grouped(run: Sequence[str], kept: Collection[str | None]) -> Iterator[Sequence[str]]:
    hidden: list[str] = []
    for position, node_id in enumerate(run):
        if KEPT_AT_ENDS <= position < len(run) - KEPT_AT_ENDS and node_id not in kept:
            hidden.append(node_id)
            continue
        yield from [hidden] if len(hidden) >= SHORTEST_FOLD else ([single] for single in hidden)
        yield [node_id]
        hidden = []


def _nearest(focus: Item) -> set[Item]:
    queue, near = [focus], {focus}
    for item in queue:
        # Of many versions, those beside the one that we came from.
        came_from = next((at for at, child in enumerate(item.children) if child in near), 0)
        by_distance = sorted(enumerate(item.children), key=lambda pair: abs(pair[0] - came_from))
        for neighbour in (item.parent, *(child for _, child in by_distance)):
            if neighbour and neighbour not in near:
                if len(near) == MOST_ITEMS:
                    return near
                near.add(neighbour)
                queue.append(neighbour)
    return near


def _trimmed(items: list[Item], near: Collection[Item], total: int) -> list[Item]:
    """Put an item that says how much is left out wherever the tree goes on past `near`."""
    top = items[0]
    for item in list(items):
        inside = [at for at, child in enumerate(item.children) if child in near]
        if len(inside) == len(item.children):
            continue
        first, last = (inside[0], inside[-1] + 1) if inside else (0, 0)
        every, item.children = item.children, []
        if before := every[:first]:
            items.append(item.add(_beyond(before[::-1])))
        item.children += every[first:last]
        if after := every[last:]:
            items.append(item.add(_beyond(after)))
    if top.parent:
        earlier = Item("beyond", top.parent.nodes[-1:] or top.nodes[:1], total - top.count, top.on_path)
        earlier.add(top)
        items.insert(0, earlier)
    return items


def _beyond(left_out: Sequence[Item]) -> Item:
    count = sum(item.count for item in left_out)
    return Item("beyond", left_out[0].nodes[:1], count, any(item.on_path for item in left_out))
