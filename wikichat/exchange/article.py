"""The article in a web page, as markdown.

Only what the page itself marks as furniture is dropped: scoring extractors also drop sections and tables.
"""

import contextlib
import re
import warnings
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import ATX, MarkdownConverter

from wikichat.model.errors import WikichatError

MAX_DEPTH = 200
LONGEST_NUMBERED_LIST = 1_000
"""A longer one gets bullets, because the converter counts from the top again for each number."""

_NOT_PROSE = {"script", "style", "noscript", "template", "svg", "iframe", "nav", "button", "select", "dialog"}
_AROUND_THE_PAGE = {"head", "footer", "aside"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog"}
_UNKNOWN_BLOCKS = {
    "address",
    "aside",
    "details",
    "fieldset",
    "figure",
    "footer",
    "header",
    "legend",
    "summary",
}
"""The converter would run their words into those beside them."""
_BLANK_LINES = re.compile(r"\n{3,}")

warnings.filterwarnings("ignore", category=UnusualUsageWarning)


def article_text(data: bytes, url: str, encoding: str | None) -> tuple[str, str]:
    """The title and the text."""
    page = BeautifulSoup(data, "lxml", from_encoding=encoding)
    title = _title(page)
    article = _article(page)
    _tidy(article, url, _NOT_PROSE | _AROUND_THE_PAGE if article is page else _NOT_PROSE)
    converter = MarkdownConverter(
        heading_style=ATX, bullets="-", escape_underscores=False, sup_symbol="^", sub_symbol="~"
    )
    return title, _BLANK_LINES.sub("\n\n", converter.convert_soup(article))


def _title(page: BeautifulSoup) -> str:
    if (declared := page.find("meta", property="og:title")) and declared.get("content"):
        return str(declared["content"])
    heading = page.title or page.h1
    return heading.get_text() if heading else ""


def _article(page: BeautifulSoup) -> Tag:
    articles = page.find_all("article", limit=2)
    main = page.find("main") or page.find(role="main")
    # A lone <article> may be only a teaser beside the real text.
    if len(articles) == 1 and len(articles[0].get_text()) * 3 > len((main or page).get_text()):
        return articles[0]
    return main if main and main.get_text(strip=True) else page


def _tidy(article: Tag, url: str, unwanted: set[str]) -> None:
    """Drop furniture, keep an image's description in its place, and make links absolute."""
    pending = [(article, 0)]
    while pending:
        parent, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise WikichatError(
                f"The page nests elements more than {MAX_DEPTH} deep.", "Copy its text and paste that."
            )
        for tag in parent.find_all(recursive=False):
            if tag.name in unwanted or tag.get("role") in _FURNITURE_ROLES or _is_hidden(tag):
                tag.name = "span"  # Removing it instead would search its siblings each time.
                tag.clear()
            elif tag.name in ("img", "video"):
                tag.name, tag.string = "span", str(tag.get("alt", ""))
            else:
                if tag.name == "a":
                    _make_absolute(tag, url)
                elif tag.name == "ol" and len(tag.contents) > LONGEST_NUMBERED_LIST:
                    tag.name = "ul"
                elif tag.name in _UNKNOWN_BLOCKS:
                    tag.name = "div"
                pending.append((tag, depth + 1))


def _is_hidden(tag: Tag) -> bool:
    """A section that is only folded is hidden "until-found"."""
    return tag.get("hidden", "until-found") != "until-found"


def _make_absolute(link: Tag, url: str) -> None:
    target = str(link.attrs.pop("href", "#"))
    with contextlib.suppress(ValueError):
        if not target.startswith("#") and (target := urljoin(url, target)).startswith("http"):
            link["href"] = target
