"""A path through a chat as Markdown or as one standalone HTML page, and its whole tree as JSON."""

from collections.abc import Iterator
from html import escape
from importlib import resources
from string import Template

import orjson

from wikichat.model.chat import Chat
from wikichat.model.tree import MessageNode, get_path_to_root

_STATUS_NOTES = {"interrupted": "This answer was interrupted.", "truncated": "This answer was cut off."}


def export_markdown(chat: Chat, node_id: str | None) -> str:
    """The messages from the first down to `node_id`."""
    parts = [f"# {chat.title}"]
    for node in _path(chat, node_id):
        parts += [f"## {_speaker(node)}", f"*{' · '.join(_facts(node))}*", _with_fence_closed(node.text)]
        if node.status in _STATUS_NOTES:
            parts.append(f"*{_STATUS_NOTES[node.status]}*")
    return "\n\n".join(parts) + "\n"


def export_html(chat: Chat, node_id: str | None) -> str:
    """The same as a page that holds no script and loads nothing."""
    from wikichat.exchange.message_html import MessageHtml

    writer = MessageHtml()
    path = _path(chat, node_id)
    articles = []
    for node in path:
        facts = " · ".join(filter(None, [*_facts(node), _STATUS_NOTES.get(node.status)]))
        articles.append(
            f'<article class="{node.role}" aria-label="{_speaker(node)}">\n'
            f'<div class="text" dir="auto">\n{writer.convert(node.text)}\n</div>\n'
            f"<footer>{escape(facts)}</footer>\n</article>"
        )
    page = resources.files("wikichat.exchange").joinpath("export.html").read_text(encoding="utf-8")
    return Template(page).substitute(
        title=escape(chat.title), date=escape(chat.created[:10]), messages="\n".join(articles)
    )


def export_json(chat: Chat) -> str:
    """Every branch. Parents come before their children, and `path` is the current thread."""
    tree = {
        **{
            name: getattr(chat, name)
            for name in ("id", "title", "created", "updated", "folder", "model", "tags")
        },
        "path": [node.id for node in chat.path],
        "nodes": [
            {name: getattr(node, name) for name in ("id", "parent", "role", "text", "at", "model", "status")}
            | {"saved": node.saved, "details": dict(node.details)}
            for node in chat.nodes.values()
        ],
        "threads": [
            {"id": thread.id, "name": thread.name, "current": thread.current_node} for thread in chat.threads
        ],
        "active_thread": chat.active_thread,
    }
    return orjson.dumps(tree, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def _path(chat: Chat, node_id: str | None) -> list[MessageNode]:
    return get_path_to_root(chat.nodes, node_id and chat.node(node_id).id)


def _speaker(node: MessageNode) -> str:
    return "You" if node.role == "user" else "Assistant"


def _facts(node: MessageNode) -> Iterator[str]:
    yield f"{node.at[:10]} {node.at[11:16]} UTC" if node.at else node.label
    if node.model:
        yield node.model


def _with_fence_closed(text: str) -> str:
    """An answer that stops inside a code block would otherwise swallow every message after it."""
    if "```" not in text and "~~~" not in text:
        return text
    from wikichat.formats.markdown_syntax import parse_blocks

    last = parse_blocks(f"{text}\n\nnext message", {})[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text
