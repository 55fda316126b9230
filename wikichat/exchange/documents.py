"""Reading a PDF, a web page, markdown or plain text as a title and a text to ingest."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from wikichat.formats import front_matter
from wikichat.model.errors import WikichatError
from wikichat.model.tree import normalise

if TYPE_CHECKING:
    import httpx

MEGABYTE = 1_000_000
MAX_PDF_BYTES = 200 * MEGABYTE
MAX_TEXT_BYTES = 20 * MEGABYTE
FETCH_SECONDS = 120
SILENCE_SECONDS = 20
SAVE_IT = "Save the page from your browser and ingest that file."

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
SUFFIXES = (".pdf", *HTML_SUFFIXES, ".md", ".markdown", ".txt")
"""What a file picker offers. A file with any other name is read as plain text, if that is what it is."""

_SUFFIX_OF_MEDIA_TYPE = {
    "application/pdf": ".pdf",
    "application/xhtml+xml": ".html",
    "text/html": ".html",
    "text/markdown": ".md",
    "text/plain": ".txt",
}
_OPENING_HEADING = re.compile(r"\s*+# (.+)")


@dataclass(frozen=True)
class Document:
    title: str
    text: str
    """Markdown, or plain text."""
    name: str
    """A file name for the original, with its suffix. It may come from a URL: make it portable before use."""
    original: bytes = field(repr=False)
    url: str = ""
    warning: str = ""
    """What could not be read, such as the scanned pages of a PDF."""


def read_document(path: Path) -> Document:
    try:
        _check_size(path.stat().st_size, path.name)
        data = path.read_bytes()
    except OSError as error:
        raise WikichatError(f"Could not read {path}: {error.strerror}.", "Choose another file.") from error
    return read_bytes(data, path.name)


def read_bytes(data: bytes, name: str, url: str = "", encoding: str | None = None) -> Document:
    """Read a document that is already in memory. The suffix of `name` says what kind it is."""
    _check_size(len(data), name)
    file = PurePosixPath(name)
    title = warning = ""
    if file.suffix.lower() == ".pdf":
        from wikichat.exchange.pdf import pdf_text

        title, text, warning = pdf_text(data, name)
    elif file.suffix.lower() in HTML_SUFFIXES:
        from wikichat.exchange.article import article_text

        title, text = article_text(data, url, encoding)
    else:
        text = normalise(_plain_text(data, name, encoding))
        fields, _, body, _ = front_matter.parse(text)
        heading = _OPENING_HEADING.match(body)
        title = front_matter.as_text(fields.get("title")) or (heading[1] if heading else "")
    if not (text := normalise(text)):
        raise WikichatError(f"{url or name} has no text.", SAVE_IT if url else "Choose another file.")
    return Document(" ".join(normalise(title).split()) or file.stem, text, name, data, url, warning)


async def fetch_article(url: str) -> Document:
    """Fetch one address, with its redirects. Nothing that the page refers to is fetched."""
    import asyncio

    import httpx

    url = url.strip()
    if not url.lower().startswith(("http://", "https://")):
        raise WikichatError(f"“{url}” is not a web address.", "It should start with https://.")
    headers = {"User-Agent": "Mozilla/5.0 (compatible; wikichat)", "Accept": "text/html, */*;q=0.8"}
    try:
        client = await asyncio.to_thread(  # Making a client loads the certificates, which is slow.
            httpx.AsyncClient, headers=headers, follow_redirects=True, timeout=SILENCE_SECONDS
        )
        async with asyncio.timeout(FETCH_SECONDS), client, client.stream("GET", url) as response:
            name = _name_in(str(response.url), _suffix_for(response, url))
            data = await _download(response, lambda size: _check_size(size, name))
    except (TimeoutError, httpx.TimeoutException) as error:
        raise WikichatError(f"{url} took too long to answer.", f"Try again. {SAVE_IT}") from error
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = str(error).rstrip(".") or "the connection was lost"
        raise WikichatError(f"Could not fetch {url}: {cause}.", "Check the link and the network.") from error
    return await asyncio.to_thread(read_bytes, data, name, str(response.url), response.charset_encoding)


def _suffix_for(response: "httpx.Response", url: str) -> str:
    status = f"{response.status_code} {response.reason_phrase}".strip()
    if response.status_code in (404, 410):
        raise WikichatError(f"The link {url} is dead ({status}).", "Check the address.")
    if not response.is_success:
        raise WikichatError(f"{url} answered {status}.", SAVE_IT)
    media_type = response.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
    named = PurePosixPath(response.url.path).suffix.lower()
    if media_type in _SUFFIX_OF_MEDIA_TYPE:
        return _SUFFIX_OF_MEDIA_TYPE[media_type]
    if named in SUFFIXES:  # Downloads often come as application/octet-stream.
        return named
    raise WikichatError(f"{url} is not an article or a PDF, but {media_type}.", "Check the address.")


async def _download(response: "httpx.Response", check_size: Callable[[int], None]) -> bytes:
    if (declared := response.headers.get("content-length", "")).isdecimal():
        check_size(int(declared))
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        check_size(len(data))
    return bytes(data)


def _name_in(url: str, suffix: str) -> str:
    parts = urlsplit(url)
    name = PurePosixPath(unquote(parts.path)).name or parts.hostname or "article"
    return name if name.lower().endswith(suffix) else name + suffix


def _check_size(size: int, name: str) -> None:
    limit = MAX_PDF_BYTES if name.lower().endswith(".pdf") else MAX_TEXT_BYTES
    if size > limit:
        raise WikichatError(
            f"{name} is over the limit of {limit // MEGABYTE} MB.", "Split it and ingest the parts."
        )


def _plain_text(data: bytes, name: str, encoding: str | None) -> str:
    unreadable = WikichatError(
        f"{name} is not a PDF, a web page or UTF-8 text.", "Save it as one of those and try again."
    )
    try:
        text = data.decode(encoding or "utf-8-sig")
    except (UnicodeError, LookupError) as error:
        raise unreadable from error
    if "\0" in text:
        raise unreadable
    return text
