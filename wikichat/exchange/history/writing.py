"""The markdown that stands for what other apps keep beside a message's text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

_BACKTICKS = re.compile(r"`{3,}")
_MARKUP = re.compile(r"[\\`*_\[\]<>$|]")
_HOST = re.compile(r"https?://(?:www\.)?([^/?#\s]+)", re.IGNORECASE)
_NOT_LANGUAGE = re.compile(r"[^\w+#-]")


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join([part for part in parts if part and not part.isspace()])


def literal(text: str) -> str:
    """One line that shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def code_block(code: str, language: str = "") -> str:
    fence = "`" * (max(map(len, _BACKTICKS.findall(code)), default=2) + 1)
    return f"{fence}{_NOT_LANGUAGE.sub('', language)}\n{code.rstrip()}\n{fence}"


def document(title: str, content: str, language: str | None) -> str:
    """A titled document: code in a `language`, or with None, markdown."""
    if not content.strip():
        return ""
    body = content if language is None else code_block(content, language)
    return f"**{literal(title) or 'Document'}**\n\n{body}"


def missing_attachment(name: str) -> str:
    return f"*Attachment not imported: {literal(name)}*"


def citation(sources: Iterable[tuple[str, str]]) -> str:
    """Links in brackets for (title, URL) pairs. A source that is not on the web is only named."""
    links = []
    for title, url in sources:
        if host := _HOST.match(url):
            address = quote(url, safe="%/:=&?~#+!,;@*", errors="replace")
            links.append(f"[{literal(title) or literal(host[1])}]({address})")
        elif title:
            links.append(literal(title))
    return f"({', '.join(dict.fromkeys(links))})" if links else ""
