"""ChatGPT's export: a `mapping` of nodes, most of them hidden, in which one answer can be a chain."""

import json
from functools import partial

from wikichat.exchange.history.chatgpt_citations import with_links
from wikichat.exchange.history.conversation import Conversation, Step
from wikichat.exchange.history.fields import Fields, fields, items, key, moment, objects, role, text
from wikichat.exchange.history.writing import document, paragraphs
from wikichat.model.tree import Status

_CANVAS_CALLS = ("canmore.create_textdoc", "canmore.update_textdoc")
_NOT_SPEECH = (
    "user_editable_context",
    "model_editable_context",
    "code",
    "execution_output",
    "computer_output",
    "reasoning_recap",
    "sonic_webpage",
    "system_error",
    "tether_browsing_display",
    "tether_quote",
)
_STATUS_OF_FINISH: dict[str, Status] = {"interrupted": "interrupted", "max_tokens": "truncated"}


def read(record: Fields) -> Conversation | None:
    if not isinstance(record.get("mapping"), dict):
        return None
    model = text(record.get("default_model_slug"))
    return Conversation(
        "ChatGPT",
        key(record.get("conversation_id")) or key(record.get("id")),
        text(record.get("title")),
        moment(record.get("create_time")),
        moment(record.get("update_time")),
        [_step(node_key, fields(node), model) for node_key, node in record["mapping"].items()],
        key(record.get("current_node")),
        pinned=bool(record.get("is_starred") or record.get("pinned_time")),
        archived=bool(record.get("is_archived")),
        chained_answers=True,
    )


def _step(node_key: str, node: Fields, default_model: str) -> Step:
    hidden = Step(node_key, key(node.get("parent")))
    message = fields(node.get("message"))
    metadata, content = fields(message.get("metadata")), fields(message.get("content"))
    author, kind = fields(message.get("author")).get("role"), content.get("content_type")
    speaker = role(author) if author else None
    recipient = text(message.get("recipient"), "all")
    if metadata.get("is_visually_hidden_from_conversation"):
        return hidden
    step = partial(Step, node_key, hidden.parent, at=moment(message.get("create_time")))
    if speaker == "user" and kind not in _NOT_SPEECH:
        return step("user", _speech(content), attachments=_uploads(content, metadata))
    if author == "tool":
        made = [name for name, image in _images(content) if _is_generated(image)]
        return step("assistant", attachments=made) if made else hidden
    if speaker != "assistant":
        return hidden
    step = partial(step, "assistant", model=text(metadata.get("model_slug"), default_model))
    if recipient in _CANVAS_CALLS:
        return step(text=_canvas(_speech(content)))
    if recipient != "all" or kind in _NOT_SPEECH:
        return hidden
    if kind == "thoughts" or message.get("channel") == "analysis":
        thoughts = (
            text(each.get("content"), each.get("summary")) for each in objects(content.get("thoughts"))
        )
        return step(reasoning=paragraphs([*thoughts, _speech(content)]))
    status = _STATUS_OF_FINISH.get(text(fields(metadata.get("finish_details")).get("type")), "complete")
    return step(
        text=with_links(_speech(content), metadata),
        status="interrupted" if message.get("status") == "in_progress" else status,
        attachments=_uploads(content, metadata),
    )


def _speech(content: Fields) -> str:
    """The strings among the parts, and the transcription that is a voice turn's only text."""
    parts = [text(part, fields(part).get("text")) for part in items(content.get("parts"))]
    return paragraphs(parts or [text(content.get("text"))])


def _images(content: Fields) -> list[tuple[str, Fields]]:
    """Each image, under the id by which the export names its file."""
    return [
        (text(part.get("asset_pointer")).rpartition("/")[2] or "image", part)
        for part in objects(content.get("parts"))
        if part.get("content_type") == "image_asset_pointer"
    ]


def _is_generated(image: Fields) -> bool:
    """Other images from tools are the model's own screenshots and views of pages."""
    about = fields(image.get("metadata"))
    return not about or bool(about.get("dalle") or about.get("generation"))


def _uploads(content: Fields, metadata: Fields) -> list[str]:
    names = {file_id: file_id for file_id, _ in _images(content)}
    for upload in objects(metadata.get("attachments")):
        name = text(upload.get("name"), upload.get("id"), "file")
        names[text(upload.get("id"), name)] = name
    return list(names.values())


def _canvas(call: str) -> str:
    """A document that was written in the canvas, or the new text of each edit to one."""
    try:
        arguments = fields(json.loads(call, strict=False))
    except (ValueError, RecursionError):
        return document("Canvas", call, "")
    if updates := objects(arguments.get("updates")):
        return document("Canvas edit", paragraphs(text(each.get("replacement")) for each in updates), "")
    kind, _, language = text(arguments.get("type")).partition("/")
    prose = kind in ("document", "")
    return document(text(arguments.get("name")), text(arguments.get("content")), None if prose else language)
