"""Putting messages into a chat that another program may have changed in the meantime."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from wikichat.formats.union import as_tree, is_deleted, sibling_id, supersedes
from wikichat.model import clock
from wikichat.model.chat import Chat
from wikichat.model.editing import add_message, replace_message, revived
from wikichat.model.threads import select
from wikichat.model.tree import MessageNode, normalise, with_text


def compare(chat: Chat, saved: Sequence[MessageNode]) -> tuple[list[MessageNode], list[MessageNode]]:
    """Of messages saved earlier, those that the chat still has, and those that it lost without a trace.

    The rest were edited or deleted on purpose.
    """
    present, dropped = [], []
    for node in saved:
        current = chat.nodes.get(node.id)
        if current is None or not supersedes(current, node):
            current = chat.nodes.get(sibling_id(node))
        if current and current.text == node.text:
            present.append(node)
        elif not (current or is_deleted(node, chat.deleted) or sibling_id(node) in chat.deleted):
            dropped.append(node)
    if not all(node.at for node in dropped):  # A merge may have given these another id.
        shown = {(node.role, node.label, node.text) for node in chat.nodes.values()}
        dropped = [node for node in dropped if node.at or (node.role, node.label, node.text) not in shown]
    return present, dropped


def with_messages(chat: Chat, messages: Iterable[MessageNode]) -> Chat:
    """Bring messages back. One whose place is taken by another text becomes its sibling."""
    nodes = dict(chat.nodes)
    for node in messages:
        if node.id in nodes and not supersedes(node, nodes[node.id]):
            node = node._replace(id=sibling_id(node))
        nodes[node.id] = revived(node) if is_deleted(node, chat.deleted) else node
    deleted = {key: sums for key, sums in chat.deleted.items() if key not in nodes}
    return replace(chat, nodes=as_tree(nodes, {}), deleted=deleted)


def with_dropped(chat: Chat, saved: Sequence[MessageNode]) -> Chat:
    """Restore what was dropped of these messages, and go there if it carries on from where the user is."""
    present, dropped = compare(chat, saved)
    if not dropped:
        return chat
    returning = {node.id for node in dropped} - chat.nodes.keys()
    orphans = [node for node in present if node.parent in returning and node.id in chat.nodes]
    restored = with_messages(chat, [*dropped, *(chat.nodes[n.id]._replace(parent=n.parent) for n in orphans)])
    if dropped[-1].id in restored.subtree(chat.thread.current_node):
        restored = select(restored, dropped[-1].id)
    return replace(restored, updated=clock.stamp())


def with_answer(chat: Chat, answer: MessageNode, known: Mapping[str, MessageNode], follow: bool) -> Chat:
    """Add an answer or more of one, with whatever led up to it that `known` has and the chat has lost."""
    answer = answer._replace(text=normalise(answer.text))
    if current := chat.nodes.get(answer.id):
        if answer.text == current.text and current.status == "complete":
            return chat
        if answer.text.startswith(current.text):
            longer = with_text(current, answer.text)
            longer = longer._replace(status=answer.status, model=answer.model, details=answer.details)
            return replace(replace_message(chat, longer), updated=clock.stamp())
        if current.text.startswith(answer.text):
            return chat
        answer = answer._replace(id=sibling_id(answer), parent=current.parent)
        if answer.id in chat.nodes:
            return chat

    lost: dict[str, MessageNode] = {}
    at = answer.parent
    while at is not None and at in known and at not in chat.nodes and at not in lost:
        lost[at], at = known[at], known[at].parent
    if lost:
        chat = with_messages(chat, reversed(lost.values()))
    if answer.parent not in chat.nodes:
        answer = answer._replace(parent=None)
    if answer.id in chat.deleted:
        chat = replace(chat, deleted={key: sums for key, sums in chat.deleted.items() if key != answer.id})
        answer = revived(answer)
    return add_message(chat, answer, follow=follow)
