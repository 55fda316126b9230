"""The YAML at the top of a chat or a page: read as strings, and patched without reformatting it."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from wikichat.model.errors import WikichatError

MAX_CHARACTERS = 256_000
MAX_DEPTH = 100
MAX_VALUES = 100_000
"""With every alias expanded."""

_OPENING = re.compile(r"\ufeff?[ \t\r\n]*+---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_PLAIN = re.compile(r"[^\W\d_][\w./@+-]*(?::?[\w./@+-]| [\w./@+-])*+")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?")
_KEYWORDS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_DASH = re.compile(" *- +")
_LINE_COMMENT = re.compile(r"""\s*+(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^"'#]*?[^"'#\s])([ \t]++#.*)""")


class Quoted(str):
    """A string that is written in quotes even where YAML would not need them."""


Value = str | int | bool | Sequence[str]


class FrontMatter(NamedTuple):
    fields: dict[str, Any]
    """Strings, and lists and mappings of them. Top-level keys are in lower case."""
    head: str
    """The front matter exactly as written, fences included. `head + body` is the whole text."""
    body: str
    error: str = ""
    """Why the YAML could not be read, if it could not."""


def parse(text: str) -> FrontMatter:
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return FrontMatter({}, "", text)
    head, body = text[: closing.end()], text[closing.end() :]
    try:
        fields = _load(text[opening.end() : closing.start()]) or {}
    except ValueError as error:
        return FrontMatter({}, head, body, str(error))
    if not isinstance(fields, dict):  # Prose between two horizontal rules.
        return FrontMatter({}, "", text)
    return FrontMatter({key.lower(): value for key, value in fields.items()}, head, body)


def _load(source: str) -> Any:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    if len(source) > MAX_CHARACTERS:
        raise ValueError(f"Its front matter is longer than {MAX_CHARACTERS:,} characters.")
    try:
        # Each level of nesting takes one of these marks, so most front matter needs no second pass.
        if "*" in source or sum(map(source.count, "[{-:?")) > MAX_DEPTH:
            _check_limits(yaml.parse(source, loader))
        return YAMLHandler().load(source, Loader=loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 2}" if mark else ""
        cause = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
        raise ValueError(f"Its front matter is not valid YAML{where}: {cause}.") from error


def _check_limits(events: Any) -> None:
    import yaml

    sizes: dict[str, int] = {}
    unclosed: list[tuple[str, int]] = []
    values = 0
    for event in events:
        values += sizes.get(event.anchor or "", 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor or "", values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = values - before
        if len(unclosed) > MAX_DEPTH:
            raise ValueError(f"Its front matter nests more than {MAX_DEPTH} levels deep.")
        if values > MAX_VALUES:
            raise ValueError(f"Its front matter expands to more than {MAX_VALUES:,} values.")


def as_text(value: object) -> str:
    """One line of text, from a field that may be missing or may have been typed as a list."""
    if isinstance(value, list):
        return ", ".join(item for item in value if isinstance(item, str))
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


def as_bool(value: object) -> bool:
    return as_text(value).lower() in ("true", "yes", "y", "on", "1")


def as_list(value: object) -> tuple[str, ...]:
    """The distinct items of a list, or of a string with commas."""
    items = value if isinstance(value, list) else as_text(value).split(",")
    return tuple(dict.fromkeys(filter(None, map(as_text, items))))


def as_tags(value: object) -> tuple[str, ...]:
    """Tags as a list, or as a string with commas or spaces, with or without `#`."""
    items = as_list(value) if isinstance(value, list) else as_text(value).replace(",", " ").split()
    return tuple(dict.fromkeys(filter(None, (item.lstrip("#") for item in items))))


def render(fields: Mapping[str, Value]) -> str:
    return "---\n" + "".join(f"{key}: {_written(value)}\n" for key, value in fields.items()) + "---\n"


def patch(text: str, changes: Mapping[str, Value | None]) -> str:
    """Set these keys, or with None remove them. Every other byte stays as it is."""
    fields, head, body, error = parse(text)
    if error:
        raise WikichatError(error, "Correct it in a text editor.")
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    if not head:
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        head, body = f"{mark}---{newline}---{newline}", text.removeprefix(mark)
    lines = head.removesuffix("\n").split("\n")
    for key, value in changes.items():
        if not _extend(lines, key, fields.get(key), value, newline.removesuffix("\n")):
            _set(lines, key, value, newline.removesuffix("\n"))
    head = "\n".join(lines) + "\n"
    if parse(head).error:
        raise WikichatError("Its front matter is laid out unusually.", "Put each key on a line of its own.")
    return head + body


def copy_keys(source: str, target: str, keys: Collection[str]) -> str:
    """The front matter `target`, with these keys added as `source` writes them, where that is valid YAML."""
    if not keys:
        return target
    lines = source.removesuffix("\n").split("\n")
    copied = [
        line for key in sorted(keys) for start, end, _ in _find(lines, key)[-1:] for line in lines[start:end]
    ]
    *above, fence = (target or render({})).removesuffix("\n").split("\n")
    head = "\n".join([*above, *copied, fence, ""])
    return head if parse(head).fields else target


def _indent(lines: list[str]) -> str:
    first = next((line for line in lines if ":" in line and not line.lstrip().startswith("#")), "")
    return first[: len(first) - len(first.lstrip(" "))]


def _find(lines: list[str], key: str) -> list[tuple[int, int, str]]:
    """The first line, the line after the last, and the spelling, of each entry with this key."""
    indent = _indent(lines)
    name = re.compile(rf"""{indent}(["']?){re.escape(key)}\1[ \t]*:(?=\s|$)""", re.IGNORECASE)
    found = []
    for start, match in enumerate(map(name.match, lines)):
        if not match:
            continue
        end = start + 1
        for number in range(start + 1, len(lines) - 1):
            line = lines[number].removeprefix(indent)
            if line.strip() and not line.lstrip().startswith("#"):
                if not line.startswith((" ", "\t", "- ", "]", "}")):
                    break
                end = number + 1
        found.append((start, end, match[0]))
    return found


def _extend(lines: list[str], key: str, old: object, new: Value | None, line_end: str) -> bool:
    """Add to a list that has an item to a line, keeping its layout and comments. False for other changes."""
    if not (isinstance(old, list) and isinstance(new, list | tuple) and list(new[: len(old)]) == old):
        return False
    for start, end, _ in _find(lines, key)[-1:]:
        if dash := next(filter(None, map(_DASH.match, lines[start + 1 : end])), None):
            lines[end:end] = [f"{dash[0]}{_written(item)}{line_end}" for item in new[len(old) :]]
            return True
    return False


def _set(lines: list[str], key: str, value: Value | None, line_end: str) -> None:
    found = _find(lines, key)
    if value is not None and found:
        start, end, name = found.pop()
        comment = _LINE_COMMENT.fullmatch(lines[start].rstrip("\r"), len(name))
        lines[start:end] = [f"{name} {_written(value)}{comment[1] if comment else ''}{line_end}"]
    elif value is not None:
        lines.insert(-1, f"{_indent(lines)}{key}: {_written(value)}{line_end}")
    for start, end, _ in reversed(found):  # Of a repeated key only the last counts, so only it stays.
        del lines[start:end]


def _written(value: Value) -> str:
    if isinstance(value, int):
        return str(value).lower()
    if not isinstance(value, str):
        return "[" + ", ".join(_written(Quoted(item) if ":" in item else item) for item in value) + "]"
    plain = _TIMESTAMP.fullmatch(value) or (_PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS)
    if plain and not isinstance(value, Quoted):
        return value
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
