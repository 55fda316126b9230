"""Moving through a chat's tree, and naming places in it.

A named thread moves only when a message is added at its tip. Going anywhere else
activates another thread, so that a name stays with its branch.
"""

from dataclasses import replace

from wikichat.model import clock
from wikichat.model.chat import Chat
from wikichat.model.tree import Thread, new_id

VISITS_KEPT = 100


def activate(chat: Chat, thread: Thread) -> Chat:
    """Make `thread` the active one, adding it or replacing its earlier state."""
    thread = thread._replace(updated=clock.stamp())
    threads = {known.id: known for known in chat.threads} | {thread.id: thread}
    visited = chat.visited
    left = chat.thread.current_node
    arrived = chat.nodes.get(thread.current_node or "")
    stepped_forward = arrived is not None and arrived.parent == left
    if left is not None and left != thread.current_node and not stepped_forward:
        visited = (*(node_id for node_id in visited if node_id != left), left)[-VISITS_KEPT:]
    return replace(chat, threads=tuple(threads.values()), active_thread=thread.id, visited=visited)


def select(chat: Chat, node_id: str | None) -> Chat:
    """Make a message the current one; None stands before the first message."""
    if node_id is not None:
        chat.node(node_id)
    if node_id == chat.thread.current_node:
        return chat
    already_there = [thread for thread in chat.threads if thread.current_node == node_id]
    if already_there:
        return activate(chat, max(already_there, key=lambda thread: (bool(thread.name), thread.updated)))
    unnamed = (thread for thread in (chat.thread, *chat.threads) if not thread.name)
    thread = next(unnamed, None) or Thread(new_id(), "", None, "")
    return activate(chat, thread._replace(current_node=node_id))


def landing(chat: Chat, node_id: str | None, *, below: bool = False) -> str | None:
    """Where entering a branch leads: to where it was left, or else to its newest message.

    With `below`, the node itself counts only if nothing comes after it.
    """
    branch = set(chat.subtree(node_id))
    if not branch:
        return node_id
    places = branch if below else {node_id, *branch}
    tips = (thread.current_node for thread in sorted(chat.threads, key=lambda t: t.updated, reverse=True))
    for place in (*reversed(chat.visited), *tips):
        if place in places:
            return place
    leaves = [node for node in chat.nodes.values() if node.id in branch and node.id not in chat.children]
    return sorted(leaves, key=lambda node: node.at)[-1].id


def enter_branch(chat: Chat, node_id: str) -> Chat:
    return select(chat, landing(chat, node_id))


def switch_thread(chat: Chat, thread_id: str) -> Chat:
    return activate(chat, chat.find_thread(thread_id))


def create_thread(chat: Chat, name: str, node_id: str | None) -> Chat:
    """Start a named thread at a message, and make it active."""
    if node_id is not None:
        chat.node(node_id)
    thread = chat.thread
    if thread.name or thread.current_node != node_id:
        thread = Thread(new_id(), "", node_id, "")
    return activate(chat, thread._replace(name=" ".join(name.split())))


def rename_thread(chat: Chat, thread_id: str, name: str) -> Chat:
    renamed = chat.find_thread(thread_id)._replace(name=" ".join(name.split()), updated=clock.stamp())
    return replace(chat, threads=tuple(renamed if t.id == renamed.id else t for t in chat.threads))


def delete_thread(chat: Chat, thread_id: str) -> Chat:
    """Forget a thread. Its messages stay, and so does the place that the user is at."""
    doomed = chat.find_thread(thread_id)
    if doomed.id == chat.active_thread:
        chat = activate(chat, Thread(new_id(), "", doomed.current_node, ""))
    threads = tuple(thread for thread in chat.threads if thread.id != doomed.id)
    return replace(chat, threads=threads, deleted={**chat.deleted, doomed.id: ()})


def with_position(chat: Chat, source: Chat) -> Chat:
    """Carry the threads and the current place of `source` over to another state of the same chat.

    A thread at a message that `chat` lacks, such as an answer still streaming, stops just above it.
    """

    def nearest(node_id: str | None) -> str | None:
        while node_id is not None and node_id not in chat.nodes:
            node_id = source.nodes[node_id].parent
        return node_id

    threads = {thread.id: thread for thread in chat.threads}
    deleted = {**chat.deleted, **{key: source.deleted[key] for key in threads if key in source.deleted}}
    for thread in source.threads:
        known = threads.get(thread.id)
        if known is None or thread.updated >= known.updated or thread.id == source.active_thread:
            threads[thread.id] = thread._replace(current_node=nearest(thread.current_node))
    active = threads[source.active_thread]
    if active.id in deleted:
        active = active._replace(id=new_id())
        threads[active.id] = active
    return replace(
        chat,
        threads=tuple(thread for thread in threads.values() if thread.id not in deleted),
        active_thread=active.id,
        deleted=deleted,
        visited=tuple(place for place in map(nearest, source.visited) if place),
    )
