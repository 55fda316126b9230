import gzip
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.pdf import make_pdf
from wikichat.exchange import documents
from wikichat.exchange.documents import fetch_article, read_bytes, read_document
from wikichat.model.errors import WikichatError

PAGE = b"""<!doctype html><html><head><title>Tides | Sea &amp; Sky</title>
<link rel=stylesheet href=/style.css><script src=/app.js></script></head>
<body><nav><a href=/>Home</a></nav>
<main><h1>Tides</h1><p>The <a href="moon">Moon</a> raises two bulges.<img src=/bulges.png alt="Two bulges">
<p hidden>Subscribe now<table><tr><th>Port<th>Range<tr><td>Fundy<td>16 m</table>
<div hidden=until-found>Folded</div>
<pre><code>height = a * cos(t)</code></pre><script>track()</script></main><footer>Cookies</footer>"""


@pytest.fixture
def site():
    """A web server that serves `site.pages`: path -> (status, headers, body)."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, headers, body = server.pages.get(self.path, (404, {}, b""))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_long_pdf_is_read_to_its_end(tmp_path):
    file = tmp_path / "Report.PDF"
    file.write_bytes(make_pdf([f"Fact {number}." for number in range(200)], title="Annual report"))
    document = read_document(file)
    assert document.title == "Annual report"
    assert document.text.split("\n\n") == [f"Fact {number}." for number in range(200)]
    assert document.original == file.read_bytes()


def test_a_pdf_that_opens_without_a_password_is_read_and_its_scanned_pages_are_counted():
    document = read_bytes(make_pdf(["Typed.", ""], password=""), "mixed.pdf")
    assert (document.title, document.text) == ("mixed", "Typed.")
    assert document.warning.startswith("1 of 2 pages")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("scan.pdf", make_pdf(["", ""]), "looks scanned"),
        ("secret.pdf", make_pdf(["Hidden."], password="pass"), "encrypted"),
        ("cut.pdf", make_pdf(["Text."])[:200], "damaged"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0", "not a PDF, a web page or UTF-8 text"),
        ("blank.md", b" \r\n", "has no text"),
        ("deep.html", b"<div>" * 1000, "deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_document_names_the_cause(name, data, cause):
    with pytest.raises(WikichatError, match=cause) as raised:
        read_bytes(data, name)
    assert raised.value.next_step


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    with pytest.raises(WikichatError, match="Could not read"):
        read_document(tmp_path / "big.txt")
    with open(tmp_path / "big.txt", "wb") as file:
        file.truncate(documents.MAX_TEXT_BYTES + 1)
    with pytest.raises(WikichatError, match="limit of 20 MB"):
        read_document(tmp_path / "big.txt")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Declared\n---\n# Heading\n", "Declared"),
        ("\n# Heading\nText", "Heading"),
        ("Text", "note"),
    ],
)
def test_markdown_reads_the_same_as_windows_saves_it(text, title):
    clean = read_bytes(text.encode(), "note.md")
    windows = read_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"), "note.MD")
    assert (windows.title, windows.text) == (clean.title, clean.text) == (title, text.strip())


def test_a_page_keeps_its_article_and_loses_its_furniture():
    document = read_bytes(PAGE, "tides.html", "https://example.org/sea/tides")
    assert (document.title, document.name) == ("Tides | Sea & Sky", "tides.html")
    for kept in (
        "# Tides",
        "[Moon](https://example.org/sea/moon)",
        "Two bulges",
        "Folded",
        "| Fundy | 16 m |",
        "a * cos",
    ):
        assert kept in document.text
    for dropped in ("Home", "Subscribe", "track", "Cookies", "bulges.png"):
        assert dropped not in document.text


def test_powers_footnotes_and_neighbouring_blocks_do_not_run_together():
    page = b"<main>10<sup>6</sup> cells in H<sub>2</sub>O<aside>Beside</aside><footer>Below</footer></main>"
    assert read_bytes(page, "cells.html").text.split() == ["10^6^", "cells", "in", "H~2~O", "Beside", "Below"]


def test_an_old_page_with_unclosed_paragraphs_and_its_own_charset_is_read_whole():
    page = '<meta charset="windows-1251"><title>Чай</title><body>' + "<p>Чай" * 1000 + "<footer>Legal"
    assert read_bytes(page.encode("cp1251"), "a.html").text.split() == ["Чай"] * 1000


async def test_only_the_given_address_and_its_redirect_are_fetched(site):
    site.pages["/short"] = 302, {"Location": "/sea/tides"}, b""
    site.pages["/sea/tides"] = 200, {"Content-Type": "text/html; charset=utf-8"}, PAGE
    document = await fetch_article(f"{site.url}/short")
    assert document.url == f"{site.url}/sea/tides"
    assert "raises two bulges" in document.text
    assert site.asked == ["/short", "/sea/tides"]


async def test_a_link_to_a_pdf_is_read_as_one(site):
    site.pages["/2401.5"] = 200, {"Content-Type": "application/pdf"}, make_pdf(["Abstract."])
    document = await fetch_article(f"{site.url}/2401.5")
    assert (document.name, document.text) == ("2401.5.pdf", "Abstract.")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, {}, b"Not here"), "is dead"),
        ((403, {}, b"No robots"), "403 Forbidden"),
        ((302, {"Location": "/page"}, b""), "redirects"),
        ((200, {"Content-Type": "video/mp4"}, b""), "not an article"),
        ((200, {"Content-Length": "99000000"}, b""), "over the limit"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 21_000_000, 1)), "over the limit"),
    ],
)
async def test_a_bad_link_names_the_cause(site, answer, cause):
    site.pages["/page"] = answer
    with pytest.raises(WikichatError, match=cause):
        await fetch_article(f"{site.url}/page")


async def test_a_server_that_is_down_and_text_that_is_no_address_are_explained():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(WikichatError, match="Could not fetch"):
            await fetch_article(f"http://127.0.0.1:{not_listening.getsockname()[1]}/")
    with pytest.raises(WikichatError, match="not a web address"):
        await fetch_article("notes.txt")
