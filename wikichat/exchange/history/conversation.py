"""A conversation as its source describes it, and the chat that it becomes.

Ids derive from the source's own, so that every import of a conversation, on any device, gives the same ones.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from wikichat.exchange.history.writing import missing_attachment, paragraphs
from wikichat.formats.front_matter import as_tags
from wikichat.formats.names import slugify
from wikichat.model import clock
from wikichat.model.chat import MAIN_THREAD, Chat, default_title
from wikichat.model.tree import NO_DETAILS, MessageNode, Role, Status, Thread, id_from, normalise

MAX_TITLE = 1_000
ARCHIVED_TAG = "archived"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Step(NamedTuple):
    """One node of the source's tree. Without a role it is hidden, and only holds the tree together."""

    key: str
    parent: str
    role: Role | None = None
    text: str = ""
    at: datetime | None = None
    model: str = ""
    status: Status = "complete"
    reasoning: str = ""
    attachments: Sequence[str] = ()
    """The names of files that cannot be carried over."""


class Conversation(NamedTuple):
    source: str
    key: str
    title: str
    created: datetime | None
    updated: datetime | None
    steps: Sequence[Step]
    current: str
    pinned: bool = False
    archived: bool = False
    tags: Sequence[str] = ()
    chained_answers: bool = False
    """Whether one answer can be several steps in a row."""


@dataclass(eq=False)
class _Turn:
    parent: "_Turn | None"
    at: datetime
    steps: list[Step] = field(default_factory=list)
    node_id: str | None = None
    """Its own message, or the nearest one above it if it has no text."""


def derived_id(*keys: str, length: int = 10) -> str:
    digest = hashlib.sha256("\0".join(keys).encode(errors="replace")).digest()
    return id_from(digest[:length])


def to_chat(conversation: Conversation) -> Chat | None:
    """None if there is nothing to read in it. The chat names no model, so it goes on with the user's own."""
    times = (step.at for step in conversation.steps if step.at)
    created = conversation.created or min(times, default=None) or conversation.updated or clock.now()
    turns = _turns(conversation, created)
    nodes: dict[str, MessageNode] = {}
    # No turn is older than its parent, so this puts parents first and siblings oldest first.
    for turn in sorted(dict.fromkeys(filter(None, turns.values())), key=lambda turn: turn.at):
        turn.node_id = turn.parent.node_id if turn.parent else None
        if node := _message(turn.steps, turn.node_id, turn.at):
            nodes[node.id], turn.node_id = node, node.id
    if not nodes:
        return None
    first, *_ = nodes.values()
    newest = nodes[next(reversed(nodes))]
    chosen = turns.get(conversation.current)
    updated = max(clock.stamp(conversation.updated or created), newest.at)
    key = conversation.key or f"{first.id} {conversation.created} {first.text}"
    tags = [_line(tag).replace(" ", "-") for tag in conversation.tags]
    return Chat(
        derived_id(conversation.source, key, length=12),
        _line(conversation.title) or default_title(_line(first.text.partition("\n\n")[0])),
        clock.stamp(created),
        updated,
        folder=slugify(conversation.source),
        pinned=conversation.pinned,
        tags=as_tags([*tags, ARCHIVED_TAG] if conversation.archived else tags),
        nodes=nodes,
        threads=(Thread(MAIN_THREAD, "", (chosen and chosen.node_id) or newest.id, updated),),
    )


def _turns(conversation: Conversation, start: datetime) -> dict[str, _Turn | None]:
    """For each step's key, parents first: its turn, or for a hidden step the nearest turn above it."""
    steps = _parents_first(conversation.steps)
    shown_above: dict[str, Step | None] = {}
    forks: dict[str, int] = {}
    for step in steps:
        above = shown_above.get(step.parent)
        shown_above[step.key] = step if step.role else above
        if step.role and above:
            forks[above.key] = forks.get(above.key, 0) + 1
    turns: dict[str, _Turn | None] = {}
    for step in steps:
        turn = turns.get(step.parent)
        if step.role:
            last = turn.steps[-1] if turn and conversation.chained_answers else None
            if not (turn and last and last.role == step.role == "assistant" and forks[last.key] == 1):
                at = step.at or start
                turn = _Turn(turn, max(at, turn.at) if turn else at)
            turn.steps.append(step)
        turns[step.key] = turn
    return turns


def _parents_first(steps: Sequence[Step]) -> list[Step]:
    """Each key once. A step whose parent is missing, or which closes a loop, becomes a root."""
    waiting = {step.key: step for step in steps}
    ordered: dict[str, Step] = {}
    for key in list(waiting):
        ancestry = []
        while key in waiting:
            ancestry.append(waiting.pop(key))
            key = ancestry[-1].parent
        for step in reversed(ancestry):
            ordered[step.key] = step if step.parent in ordered else step._replace(parent="")
    return [step for step in ordered.values() if step.key]


def _message(steps: Sequence[Step], parent: str | None, at: datetime) -> MessageNode | None:
    spoken = [step for step in steps if step.attachments or step.text.strip()]
    if not spoken or not (role := spoken[0].role):
        return None
    pieces = (piece for step in spoken for piece in (step.text, *map(missing_attachment, step.attachments)))
    reasoning = paragraphs([step.reasoning for step in steps])
    model = next((step.model for step in reversed(steps) if step.model), "")
    at = spoken[0].at or at
    return MessageNode(
        derived_id(spoken[0].key),
        parent,
        role,
        normalise(paragraphs(pieces)),
        clock.label(at),
        clock.stamp(at),
        _model_name(model) if role == "assistant" else "",
        spoken[-1].status if role == "assistant" else "complete",
        details={"reasoning": normalise(reasoning)} if reasoning else NO_DETAILS,
    )


def _line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", normalise(text[:MAX_TITLE])).split())


_model_name = lru_cache(maxsize=32)(_line)
