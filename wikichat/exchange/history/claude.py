"""Claude's export: every branch in one array of messages, each made of blocks."""

from pathlib import PurePosixPath

from wikichat.exchange.history.conversation import Conversation, Step
from wikichat.exchange.history.fields import Fields, fields, key, moment, objects, role, text
from wikichat.exchange.history.writing import citation, document, paragraphs

_TOOL_FILLER = "```\nThis block is not supported on your current device yet.\n```"


def read(record: Fields) -> Conversation | None:
    if not isinstance(record.get("chat_messages"), list):
        return None
    steps: list[Step] = []
    for position, message in enumerate(objects(record["chat_messages"])):
        # Older exports have no links, and hold one branch in order.
        parent = key(message.get("parent_message_uuid", steps[-1].key if steps else ""))
        step = Step(key(message.get("uuid")) or f"#{position}", parent)
        steps.append(_filled(step, message, text(message.get("model"), record.get("model"))))
    return Conversation(
        "Claude",
        key(record.get("uuid")),
        text(record.get("name")),
        moment(record.get("created_at")),
        moment(record.get("updated_at")),
        steps,
        key(record.get("current_leaf_message_uuid")),
        pinned=bool(record.get("is_starred")),
    )


def _filled(step: Step, message: Fields, model: str) -> Step:
    blocks = objects(message.get("content"))
    pieces = [*map(_shown, blocks)] or [text(message.get("text")).replace(_TOOL_FILLER, "")]
    missing, carried = [], set()
    for file in (*objects(message.get("attachments")), *objects(message.get("files"))):
        name = text(file.get("file_name"))
        if content := text(file.get("extracted_content")):
            pieces.append(document(name or "Pasted text", content, _language_of(name)))
            carried.add(name)
        elif name not in carried:
            missing.append(name or "file")
    return step._replace(
        role=role(message.get("sender")),
        text=paragraphs(pieces),
        at=moment(message.get("created_at")),
        model=model,
        reasoning=paragraphs(text(block.get("thinking")) for block in blocks),
        attachments=missing,
    )


def _shown(block: Fields) -> str:
    if block.get("type") in ("text", "voice_note"):
        return _with_links(text(block.get("text")), objects(block.get("citations")))
    if block.get("type") != "tool_use":
        return ""
    call = fields(block.get("input"))
    if block.get("name") == "create_file":
        name = PurePosixPath(text(call.get("path"))).name
        return document(name, text(call.get("file_text"), call.get("content")), _language_of(name))
    if block.get("name") != "artifacts":
        return ""
    title = text(call.get("title"), call.get("id"), "Artifact")
    if content := text(call.get("content")):
        prose = call.get("type") == "text/markdown"
        return document(title, content, None if prose else text(call.get("language")))
    change = [
        sign + line
        for sign, side in (("- ", "old_str"), ("+ ", "new_str"))
        for line in text(call.get(side)).splitlines()
    ]
    return document(f"{title}, edited", "\n".join(change), "diff")


def _with_links(answer: str, citations: list[Fields]) -> str:
    sources: dict[int, list[tuple[str, str]]] = {}
    for each in citations:
        end = each.get("end_index")
        place = end if isinstance(end, int) and 0 < end < len(answer) else len(answer)
        url = text(fields(each.get("details")).get("url"), each.get("url"))
        sources.setdefault(place, []).append((text(each.get("title")), url))
    pieces, done = [], 0
    for place in sorted(sources):
        pieces += [answer[done:place], f" {citation(sources[place])}".rstrip()]
        done = place
    return "".join([*pieces, answer[done:]])


def _language_of(file_name: str) -> str:
    return PurePosixPath(file_name).suffix.removeprefix(".")
