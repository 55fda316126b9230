"""A path or a whole tree as a file to hand on."""

from typing import NamedTuple

from wikichat.exchange import export
from wikichat.formats.names import slugify
from wikichat.model.chat import Chat


class Format(NamedTuple):
    name: str
    detail: str
    suffix: str
    mime_type: str


MARKDOWN = Format("Markdown", "this thread", "md", "text/markdown")
HTML = Format("Web page", "this thread, in one file", "html", "text/html")
JSON = Format("JSON", "every branch and thread", "json", "application/json")
FORMATS = (MARKDOWN, HTML, JSON)


def file_name(chat: Chat, kind: Format) -> str:
    return f"{slugify(chat.title)}.{kind.suffix}"


def exported(chat: Chat, node_id: str | None, kind: Format) -> str:
    if kind is JSON:
        return export.export_json(chat)
    return (export.export_html if kind is HTML else export.export_markdown)(chat, node_id)
