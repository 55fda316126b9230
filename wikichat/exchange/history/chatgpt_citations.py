"""ChatGPT's citation codes, turned into links.

Old ones look like 【6†source】. New ones are fields between private-use characters, the first being the kind.
"""

import json
import re

from wikichat.exchange.history.fields import Fields, fields, items, objects, text
from wikichat.exchange.history.writing import citation

_OPEN, _SEPARATOR = "\ue200", "\ue202"
_OLD_CODE = re.compile(r"【[\d:]+†[^【】]*】")
_NEW_CODE = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_LEFTOVER_MARKS = re.compile("[\ue200-\ue206]")


def with_links(answer: str, metadata: Fields) -> str:
    if answer.isascii():
        return answer
    references = {
        text(each.get("matched_text")): each for each in objects(metadata.get("content_references"))
    }
    if "†" in answer:
        answer = _with_old_links(answer, objects(metadata.get("citations")), references)
    if _OPEN in answer:
        answer = _NEW_CODE.sub(lambda code: _replacement(code, references.get(code[0], {})), answer)
    return _LEFTOVER_MARKS.sub("", answer)


def _with_old_links(answer: str, citations: list[Fields], references: dict[str, Fields]) -> str:
    starts = [code.start() for code in _OLD_CODE.finditer(answer)]
    # Offsets drift after an emoji, so the order is trusted where it can be.
    if len(starts) != len(citations):
        starts = [each["start_ix"] if isinstance(each.get("start_ix"), int) else -1 for each in citations]
    sources = {start: fields(each.get("metadata")) for start, each in zip(starts, citations, strict=True)}
    return _OLD_CODE.sub(
        lambda code: _spaced(code, _links(sources.get(code.start()) or references.get(code[0], {}))), answer
    )


def _replacement(code: re.Match[str], reference: Fields) -> str:
    kind, _, rest = code[1].partition(_SEPARATOR)
    if kind.endswith("entity"):  # These words are part of the sentence.
        return _entity_name(rest) or text(reference.get("alt"), reference.get("name"))
    if kind in ("url", "video", "product"):
        label, _, address = rest.partition(_SEPARATOR)
        return text(reference.get("alt")) or citation([(label, address)])[1:-1]
    return _spaced(code, text(reference.get("alt")).strip() or _links(reference))


def _entity_name(array: str) -> str:
    try:
        return text(*items(json.loads(array))[1:2])
    except (ValueError, RecursionError):
        return ""


def _links(reference: Fields) -> str:
    sources = objects(reference.get("items")) or [reference]
    return citation((text(each.get("title"), each.get("name")), text(each.get("url"))) for each in sources)


def _spaced(code: re.Match[str], links: str) -> str:
    touches_a_word = code.string[code.start() - 1 : code.start()].strip()
    return f" {links}" if links and touches_a_word else links
