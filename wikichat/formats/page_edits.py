"""Adding to a page, the index or the log. No byte that is already there is changed."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import wraps
from typing import Concatenate, ParamSpec
from urllib.parse import quote

from wikichat.formats import front_matter
from wikichat.formats.names import name_key
from wikichat.formats.outline import heading_key, headings
from wikichat.formats.prose import prose_of
from wikichat.formats.wikilinks import find_links, format_link
from wikichat.model.errors import WikichatError
from wikichat.model.filing import PageChange

INDEX_SECTIONS = {
    "entity": "Entities",
    "concept": "Concepts",
    "source": "Sources",
    "comparison": "Comparisons",
    "overview": "Overviews",
}

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})", re.MULTILINE)
_LOADS = re.compile(r"(?<!!)!++(?=\[)|<(?=[a-zA-Z])(?!https?://[^\s<>]*+>)")
_LIST_ITEM = re.compile(r"[ \t]*[-*+] ")

P = ParamSpec("P")


def _with_any_line_ends(edit: Callable[Concatenate[str, P], str]) -> Callable[Concatenate[str, P], str]:
    """Lets an edit that knows LF and CRLF work on a text whose lines end in CR alone."""

    @wraps(edit)
    def edited(text: str, /, *args: P.args, **kwargs: P.kwargs) -> str:
        if "\n" in text or "\r" not in text:
            return edit(text, *args, **kwargs)
        return edit(text.replace("\r", "\n"), *args, **kwargs).replace("\n", "\r")

    return edited


def one_line(text: str) -> str:
    return " ".join(text.split())


def markdown_link(label: str, address: str) -> str:
    label = re.sub(r"[\\`*_\[\]<$]", r"\\\g<0>", one_line(label))
    return f"[{label}]({quote(address, safe=':/?#@!$&*+,;=%')})"


@_with_any_line_ends
def closed(markdown: str) -> str:
    """With any code block that was left open closed, so that what follows is not swallowed by it."""
    if prose_of(markdown + "\n\n.").endswith("."):
        return markdown
    endings = (f"{markdown}\n{mark}" for mark in dict.fromkeys(reversed(_FENCE.findall(markdown)[-20:])))
    return next((ended for ended in endings if prose_of(ended + "\n\n.").endswith(".")), markdown)


def inert(markdown: str) -> str:
    """With images as links and HTML as text, so that no app fetches anything on showing it."""
    pieces, done = [], 0
    for match in _LOADS.finditer(prose_of(markdown)):
        pieces += [markdown[done : match.start()], "&lt;" if match[0] == "<" else ""]
        done = match.end()
    return "".join([*pieces, markdown[done:]])


def new_page(
    title: str,
    slug: str,
    kind: str,
    today: str,
    sources: Sequence[str],
    tags: Sequence[str],
    more: Mapping[str, front_matter.Value],
) -> str:
    """A page that has its front matter and nothing else yet."""
    fields: dict[str, front_matter.Value] = {"title": title, "slug": slug, "type": kind}
    return front_matter.render(
        fields | {"created": today, "updated": today, "sources": sources, "tags": tags, **more}
    )


@_with_any_line_ends
def with_source(text: str, source: str, today: str) -> str:
    """Note a source and the date, where the page's front matter can take them as it stands."""
    fields = front_matter.parse(text).fields
    known = fields.get("sources") or []
    known = [known] if isinstance(known, str) else known
    changes: dict[str, front_matter.Value | None] = {"updated": today} if "updated" in fields else {}
    if (
        fields
        and isinstance(known, list)
        and all(isinstance(item, str) for item in known)
        and source not in known
    ):
        changes["sources"] = [*known, source]
    try:
        return front_matter.patch(text, changes) if changes else text
    except WikichatError:
        return text


@_with_any_line_ends
def appended(text: str, addition: str) -> str:
    """`addition` at the end, after a blank line."""
    return _inserted(text, len(text), addition)


@_with_any_line_ends
def added_under(text: str, heading: str, addition: str) -> str:
    """`addition` at the end of the named section's own text, or in a new section at the end."""
    end = _section_end(text, heading)
    if end is None:
        return appended(text, f"## {heading}\n\n{addition}" if heading else addition)
    return _inserted(text, end, addition)


@_with_any_line_ends
def with_index_lines(index: str, pages: Sequence[PageChange]) -> str:
    """A line for each page under its type, unless the index lists the page already."""
    folded = name_key(index)
    mentioned = [slug for page in pages if (slug := name_key(page.slug)) in folded]
    lines = [line.strip() for line in folded.split("\n") if any(slug in line for slug in mentioned)]
    firsts = [link for line in lines for link in find_links(line, markdown=True)[:1]]
    listed = {link.target.removesuffix(".md").removeprefix("wiki/") for link in firsts}
    entries: dict[str, list[str]] = {}
    for page in pages:
        if name_key(page.slug) not in listed:
            summary = f": {one_line(page.summary)}" if page.summary.strip() else ""
            entries.setdefault(page.type, []).append(f"- {format_link(page.slug, page.title)}{summary}")
    for kind, additions in entries.items():
        section = INDEX_SECTIONS[kind]
        if _section_end(index, section) is None and _section_end(index, kind) is not None:
            section = kind
        index = added_under(
            index if index.strip() else index + "# Wiki Index\n", section, "\n".join(additions)
        )
    return index


@_with_any_line_ends
def with_log_entry(log: str, moment: datetime, verb: str, subject: str, lines: Sequence[str]) -> str:
    entry = "\n".join([f"## [{moment.astimezone():%Y-%m-%d %H:%M}] {verb} | {one_line(subject)}", *lines])
    return appended(log if log.strip() else log + "# Wiki Log\n", entry)


def without_additions(current: str, before: str, after: str) -> str:
    """Take the lines that turned `before` into `after` out of a text that has changed again since."""
    added = Counter(map(str.rstrip, after.splitlines())) - Counter(map(str.rstrip, before.splitlines()))
    kept = []
    for line in reversed(current.splitlines(keepends=True)):
        # The index's own headings stay, since they may have gained other entries.
        if added[line.rstrip()] and line.startswith(("- ", "## [")):
            added[line.rstrip()] -= 1
        else:
            kept.append(line)
    return "".join(reversed(kept))


def _section_end(text: str, heading: str) -> int | None:
    _, head, body, _ = front_matter.parse(text)
    start = len(head) + body.startswith("\ufeff")
    found = headings(text[start:])
    for this, following in zip(found, [*found[1:], None], strict=False):
        if heading and heading_key(this.text) == heading_key(heading):
            end = start + following.start if following else len(text)
            content_end = len(text[:end].rstrip())
            return text.find("\n", content_end) + 1 or len(text)
    return None


def _inserted(text: str, at: int, addition: str) -> str:
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    above, below = text[:at], text[at:]
    lines = above[-2000:].replace("\r", "").split("\n")
    last = lines[-1] or (lines[-2] if len(lines) > 1 else "")
    continues_list = _LIST_ITEM.match(last) and _LIST_ITEM.match(addition)
    lead = ("\n" if lines[-1] else "") + ("\n" if last.strip() and not continues_list else "")
    trail = "\n\n" if below.partition("\n")[0].strip() else "\n"
    return above + f"{lead}{addition}{trail}".replace("\n", newline) + below
