"""What a later export adds to a chat that was imported before, and may have changed here since."""

from dataclasses import replace

from wikichat.exchange.history.conversation import derived_id
from wikichat.model.chat import Chat
from wikichat.model.threads import select
from wikichat.model.tree import MessageNode, text_sum, with_text


def with_additions(here: Chat, exported: Chat) -> Chat:
    """`here` itself if nothing is new. What was renamed, moved, edited or deleted here stays so."""
    nodes = dict(here.nodes)
    surviving: dict[str | None, str | None] = {None: None}
    """For each exported message: itself, or if it was deleted here, the nearest one above it."""
    # A file that lost its tree block has the same messages under new ids.
    renamed = {
        (n.parent, n.role, n.text): n.id for n in nodes.values() if not n.at and n.id not in exported.nodes
    }
    for node in exported.nodes.values():
        parent = surviving[node.parent]
        if node.id not in nodes and (same := renamed.get((parent, node.role, node.text))):
            surviving[node.id] = same
            continue
        if node.id in nodes:
            if node.text != nodes[node.id].text and (version := _new_version(nodes[node.id], node, here)):
                nodes[version.id] = version
        elif node.id not in here.deleted:
            nodes[node.id] = node._replace(parent=parent)
        surviving[node.id] = node.id if node.id in nodes else parent
    if nodes == here.nodes:
        return here
    merged = replace(here, nodes=nodes, updated=max(here.updated, exported.updated))
    # Someone who only reads the chat here wants to see where it went on there.
    left_as_imported = here.thread.current_node in exported.nodes.keys() - here.children.keys()
    current = exported.thread.current_node
    if left_as_imported and current in nodes.keys() - here.nodes.keys():
        return select(merged, current)
    return merged


def _new_version(known: MessageNode, exported: MessageNode, here: Chat) -> MessageNode | None:
    """An answer that was finished there grows in place. One that was edited there becomes a sibling."""
    exported_sum = text_sum(exported.text)
    if exported_sum in (*known.was, text_sum(known.text)) or known.text.startswith(exported.text):
        return None
    if exported.text.startswith(known.text):
        return with_text(known, exported.text)._replace(status=exported.status)
    sibling = exported._replace(id=derived_id(known.id, exported_sum), parent=known.parent)
    return None if sibling.id in here.nodes or sibling.id in here.deleted else sibling
