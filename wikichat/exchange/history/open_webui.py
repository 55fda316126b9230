"""Open WebUI's export: a `history` of messages by id, with reasoning and tool calls inside their text."""

import html
import re

from wikichat.exchange.history.conversation import Conversation, Step
from wikichat.exchange.history.fields import Fields, fields, items, key, moment, objects, role, text
from wikichat.exchange.history.writing import citation, paragraphs

# A block that is never closed was cut short, and runs to the end.
_DETAILS = re.compile(
    r'^<details type="(reasoning|tool_calls|code_interpreter)"(.*?)(?:</details>\n*|\Z)',
    re.DOTALL | re.MULTILINE,
)
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_INLINE_IMAGE = re.compile(r"!\[([^\[\]\n]*)\]\((?:data:image/|/api/v1/files/|/cache/)[^\s()]*\)")


def read(record: Fields) -> Conversation | None:
    chat = fields(record.get("chat")) or record
    history = fields(chat.get("history"))
    steps = [
        _step(message_key, key(fields(message).get("parentId")), fields(message))
        for message_key, message in fields(history.get("messages")).items()
    ]
    if "messages" not in history and not ("messages" in chat and ("title" in chat or "chat" in record)):
        return None
    if not steps:
        for position, message in enumerate(objects(chat.get("messages"))):
            steps.append(
                _step(key(message.get("id")) or f"#{position}", steps[-1].key if steps else "", message)
            )
    tags = [*items(fields(record.get("meta")).get("tags")), *items(chat.get("tags"))]
    return Conversation(
        "Open WebUI",
        key(record.get("id")) or key(chat.get("id")),
        text(record.get("title"), chat.get("title")),
        moment(record.get("created_at"), chat.get("timestamp")),
        moment(record.get("updated_at")),
        steps,
        key(history.get("currentId")),
        pinned=bool(record.get("pinned")),
        archived=bool(record.get("archived")),
        tags=[text(tag, fields(tag).get("name")) for tag in tags],
    )


def _step(message_key: str, parent: str, message: Fields) -> Step:
    speaker = role(message.get("role"))
    output = objects(message.get("output"))
    content = _text_of(message.get("content")) or _output(output, "message")
    reasoning = ""
    if speaker == "assistant":
        thoughts = (_thought(body) for kind, body in _DETAILS.findall(content) if kind == "reasoning")
        reasoning = paragraphs(thoughts) or _output(output, "reasoning")
        content = _DETAILS.sub("", content)
    attachments = [
        *(text(file.get("name"), file.get("type"), "file") for file in objects(message.get("files"))),
        *("image" for part in objects(message.get("content")) if part.get("type") == "image_url"),
        *(name or "image" for name in _INLINE_IMAGE.findall(content)),
    ]
    return Step(
        message_key,
        parent,
        speaker,
        paragraphs([_INLINE_IMAGE.sub("", content), _sources(message)]),
        moment(message.get("timestamp")),
        text(message.get("model")),
        "interrupted" if message.get("done") is False else "complete",
        reasoning,
        attachments,
    )


def _text_of(content: object) -> str:
    return text(content) or paragraphs(text(part, fields(part).get("text")) for part in items(content))


def _output(output: list[Fields], kind: str) -> str:
    chosen = (item for item in output if item.get("type") == kind)
    return paragraphs(_text_of(item.get("content")) or _text_of(item.get("summary")) for item in chosen)


def _thought(details: str) -> str:
    quoted = details.partition("</summary>")[2] or details.partition(">")[2]
    return _QUOTE_MARK.sub("", html.unescape(quoted)).strip()


def _sources(message: Fields) -> str:
    """What the answer's `[1]` and `[2]` stand for, which is each distinct source in order."""
    names = {
        text(about.get("source")): text(about.get("name"), about.get("title"))
        for source in objects(message.get("sources"))
        for about in objects(source.get("metadata"))
    }
    links = (citation([(name, address)])[1:-1] for address, name in names.items())
    lines = [f"{number}. {link or 'A file'}" for number, link in enumerate(links, 1)]
    return "Sources:\n\n" + "\n".join(lines) if lines else ""
