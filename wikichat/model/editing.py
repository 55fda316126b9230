"""Adding messages to a chat's tree, deleting branches, and taking a deletion back."""

from dataclasses import replace

from wikichat.model import clock
from wikichat.model.chat import Chat
from wikichat.model.threads import activate, landing, select
from wikichat.model.tree import MessageNode, new_id, text_sum


def add_message(chat: Chat, node: MessageNode, *, follow: bool = True) -> Chat:
    """Add a message under its parent. With `follow`, it becomes the current one."""
    if node.parent is not None:
        chat.node(node.parent)
    threads = chat.threads
    if node.role == "assistant" and node.parent not in chat.children:
        # Threads that the user left while they waited for this answer grow with it.
        threads = tuple(
            thread._replace(current_node=node.id, updated=clock.stamp())
            if thread.current_node == node.parent and thread.id != chat.active_thread
            else thread
            for thread in threads
        )
        chat = replace(chat, visited=tuple(node.id if at == node.parent else at for at in chat.visited))
    chat = replace(chat, nodes={**chat.nodes, node.id: node}, threads=threads, updated=clock.stamp())
    if not follow:
        return chat
    if chat.thread.current_node == node.parent:
        return activate(chat, chat.thread._replace(current_node=node.id))
    return select(chat, node.id)


def replace_message(chat: Chat, node: MessageNode) -> Chat:
    """Put a newer state of a message in its place. Change its text with `with_text`."""
    chat.node(node.id)
    return replace(chat, nodes={**chat.nodes, node.id: node})


def delete_branch(chat: Chat, node_id: str) -> Chat:
    """Delete a message and all below it, with the threads that ended there."""
    parent = chat.node(node_id).parent
    doomed = {node_id, *chat.subtree(node_id)}
    if chat.thread.current_node in doomed:
        siblings = chat.siblings(node_id)
        position = siblings.index(node_id)
        neighbours = [*reversed(siblings[:position]), *siblings[position + 1 :]]
        chat = select(chat, landing(chat, neighbours[0]) if neighbours else parent)
    tombstones = {
        node.id: (*node.was, text_sum(node.text)) for node in chat.nodes.values() if node.id in doomed
    } | {thread.id: () for thread in chat.threads if thread.current_node in doomed}
    return replace(
        chat,
        nodes={key: node for key, node in chat.nodes.items() if key not in doomed},
        threads=tuple(thread for thread in chat.threads if thread.id not in tombstones),
        deleted={**chat.deleted, **tombstones},
        visited=tuple(at for at in chat.visited if at not in doomed),
        updated=clock.stamp(),
    )


def revived(node: MessageNode) -> MessageNode:
    """The same message as a version that no tombstone lists, so that a merge cannot delete it again."""
    return node._replace(was=(*node.was, text_sum(node.text), new_id()))


def restore_branch(chat: Chat, before: Chat, node_id: str) -> Chat:
    """Undo `delete_branch`, given the chat as it was. Whatever was added since stays."""
    wanted = {node_id, *before.subtree(node_id)}
    ancestor = before.node(node_id).parent
    while ancestor is not None and ancestor not in chat.nodes:
        wanted.add(ancestor)
        ancestor = before.nodes[ancestor].parent
    restored = {key: revived(before.nodes[key]) for key in wanted if key not in chat.nodes}
    in_old_order = {key: restored[key] if key in restored else chat.nodes.get(key) for key in before.nodes}
    # A thread's tombstone has no versions to outgrow, so the name comes back under a new id.
    names = [t._replace(id=new_id()) for t in before.threads if t.name and t.current_node in restored]
    chat = replace(
        chat,
        nodes={key: node for key, node in in_old_order.items() if node} | dict(chat.nodes),
        threads=(*chat.threads, *names),
        deleted={key: sums for key, sums in chat.deleted.items() if key not in restored},
        updated=clock.stamp(),
    )
    current = before.thread.current_node
    return select(chat, current) if current in restored else chat
