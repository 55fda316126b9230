"""A message's markdown as HTML in which its text can add no tag or script, and load nothing.

The `markdown` package writes the HTML. Blocks are found by the app's own parser, because the package's older
dialect misreads what models write: a list straight after a sentence, or a code block inside a list.
"""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from latex2mathml.converter import convert_to_element
from markdown import Markdown
from markdown.blockprocessors import BlockProcessor
from markdown.extensions.nl2br import Nl2BrExtension
from markdown.inlinepatterns import InlineProcessor, SimpleTagInlineProcessor, SubstituteTagInlineProcessor
from markdown.treeprocessors import Treeprocessor
from markdown.util import AtomicString, code_escape
from markdown_it.token import Token

from wikichat.formats.markdown_syntax import parse_blocks, parse_spans
from wikichat.formats.tex import drawable
from wikichat.formats.wikilinks import WIKILINK, parse_link

MOST_MARKUP = 1_000
"""A paragraph with more marks is shown as it is, since the package's time grows with their square."""
LONGEST_SPAN = 1_010
LINK_SCHEMES = ("http://", "https://", "mailto:")

_MARKUP = "[]*_`~=$\\<("
_BARE_URL = r"""(?<![\w"'=])https?://(?:[^\s<>()"\x02\x03]|\([^\s<>()\x02]*\))+(?<![.,;:!?'*\]])"""
_MATHML_ATTRIBUTES = frozenset(
    {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form"}
    | {"accent", "linethickness", "width", "columnalign"}
)
_Found = tuple[Element, int, int] | tuple[None, None, None]


class MessageHtml:
    def __init__(self) -> None:
        markdown = self._markdown = Markdown(extensions=[Nl2BrExtension()], output_format="html")
        markdown.ESCAPED_CHARS += list("$|~<=")
        markdown.preprocessors.deregister("html_block")
        markdown.parser.blockprocessors.register(_Blocks(markdown.parser), "blocks", 1000)
        patterns = markdown.inlinePatterns
        for unwanted in ("html", "automail"):
            patterns.deregister(unwanted)
        patterns.register(_Maths(r"(?<![A-Za-z0-9$\\])\$|\\[(\[]"), "maths", 185)
        patterns.register(_Wikilink(rf"(?<!\\)!?{WIKILINK}(?!\(http)"), "wikilink", 184)
        patterns.register(_BareUrl(_BARE_URL), "bare_url", 95)
        patterns.register(SubstituteTagInlineProcessor(r"<br ?/?>", "br"), "br", 90)
        patterns.register(SimpleTagInlineProcessor(r"(~~)(.{1,999}?)~~", "del"), "struck", 65)
        patterns.register(SimpleTagInlineProcessor(r"(?<![=\w])(==)(?!\s)(.{1,999}?)==", "mark"), "mark", 64)
        markdown.treeprocessors.register(_SafeLinks(), "safe_links", 15)

    def convert(self, text: str) -> str:
        try:
            return self._markdown.reset().convert(text)
        except RecursionError:
            return f"<pre>{code_escape(text)}</pre>"


class _Blocks(BlockProcessor):
    def test(self, parent: Element, block: str) -> bool:
        return True

    def run(self, parent: Element, blocks: list[str]) -> None:
        found: dict[str, Any] = {}
        unclosed = [parent]
        for token in parse_blocks("\n\n".join(blocks), found):
            if token.nesting == 1:
                start = {"start": str(token.attrs["start"])} if "start" in token.attrs else {}
                unclosed.append(SubElement(unclosed[-1], token.tag, start))
            elif token.nesting == -1:
                unclosed.pop()
            else:
                _add_leaf(unclosed[-1], token)
        for label, link in found.get("references", {}).items():
            self.parser.md.references[label.lower()] = link["href"], link["title"]
        blocks.clear()


def _add_leaf(parent: Element, token: Token) -> None:
    match token.type:
        case "inline":
            parent.text = _spans(token.content)
        case "fence" | "code_block":
            SubElement(SubElement(parent, "pre"), "code").text = _verbatim(token.content)
        case "maths_block":
            SubElement(parent, "div", {"class": "wide"}).append(_formula(token.content, "block"))
        case "hr":
            SubElement(parent, "hr")
        case "table":
            table = SubElement(SubElement(parent, "div", {"class": "wide"}), "table")
            for number, cells in enumerate(token.meta["rows"]):
                row = SubElement(table, "tr")
                for align, cell in zip(token.meta["aligns"], cells, strict=True):
                    SubElement(
                        row, "td" if number else "th", {"class": align} if align else {}
                    ).text = _spans(cell)


def _spans(text: str) -> str:
    return text if sum(map(text.count, _MARKUP)) <= MOST_MARKUP else _verbatim(text)


def _verbatim(text: str) -> str:
    return AtomicString(code_escape(text))


def _leaf(tag: str, text: str, attributes: dict[str, str]) -> Element:
    element = Element(tag, attributes)
    element.text = _verbatim(text)
    return element


def _formula(tex: str, display: str) -> Element:
    """MathML, which browsers draw by themselves, or the source where it is not TeX that we know."""
    try:
        math = convert_to_element((drawable(tex) or "").replace("{aligned}", "{align*}"), display=display)
    except Exception:  # The converter's errors have no common base.
        return _leaf("code", tex, {})
    for element in math.iter():
        element.attrib = {name: value for name, value in element.items() if name in _MATHML_ATTRIBUTES}
        element.text = AtomicString(element.text or "")
    return math


class _Maths(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> _Found:  # type: ignore[override]
        # A placeholder stands for a code span, which no formula runs into.
        first = parse_spans(data[m.start() : m.start() + LONGEST_SPAN].partition("\x02")[0], {})[0]
        if first.type != "maths":
            return None, None, None
        return _formula(first.content, "inline"), m.start(), m.start() + len(first.markup)


class _Wikilink(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> _Found:  # type: ignore[override]
        return _leaf("cite", parse_link(m[1]).shown, {}), m.start(), m.end()


class _BareUrl(InlineProcessor):
    ANCESTOR_EXCLUDES = ("a",)

    def handleMatch(self, m: re.Match[str], data: str) -> _Found:  # type: ignore[override]
        return _leaf("a", m[0], {"href": m[0]}), m.start(), m.end()


class _SafeLinks(Treeprocessor):
    """An image becomes a link to it, and a link that does not lead to the web becomes its words."""

    def run(self, root: Element) -> None:
        for element in root.iter():
            if element.tag == "img":
                address = element.get("src", "")
                element.tag, element.text = "a", f"Image: {element.get('alt') or address}"
                element.set("href", address)
            if element.tag == "a":
                address = element.get("href", "")
                if address.lower().startswith(LINK_SCHEMES):
                    element.attrib = {"href": address, "rel": "noreferrer"}
                else:
                    element.tag, element.attrib = "span", {}
