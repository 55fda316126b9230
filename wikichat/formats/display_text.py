"""The text of a paragraph, written again in the markdown that Flet's client reads safely.

The client loads any image that it sees, swallows HTML, and finds maths in prices and brackets. So the
source is parsed here, and only what was meant as markup is written back as markup.
"""

import re
from collections.abc import Callable, Sequence
from urllib.parse import quote, unquote

from markdown_it.token import Token

from wikichat.formats.markdown_syntax import parse_spans
from wikichat.formats.tex import drawable
from wikichat.formats.wikilinks import Link, parse_link
from wikichat.model.blocks import WIKI_SCHEME, Block, Tildes

Resolve = Callable[[str], str | None]
"""A link's target to the path of its file, or None if there is none."""

LONGEST_PARAGRAPH = 50_000
"""Past this a paragraph is shown as it is, since pathological markup is slow to parse."""

# Stand-ins until `prose` knows which style gets the tildes, most deserving first.
STRUCK, MISSING, HIGHLIGHT = "\x01", "\x02", "\x03"
_STAND_INS: dict[str, tuple[Tildes, str]] = {
    STRUCK: ("struck", ""),
    MISSING: ("missing", "*"),
    HIGHLIGHT: ("highlight", "**"),
}

# The client sets the runs of text around a formula as rigid boxes, which breaks lines in odd places.
# An empty formula between words makes each word a box, and then the lines fill evenly.
LONGEST_WORD_BY_WORD = 2000
_AFTER_FORMULA = "\u200a"
"""The client ends a formula only before a space or a stop. U+FEFF would do, but misplaces line breaks."""
_NO_FORMULA = f"$ ${_AFTER_FORMULA}"
_BETWEEN_WORDS = re.compile(r"[ ，。、](?=\S)")
_STRUT = r"\vphantom{\hat A}"
"""The client centres a formula in its line. This brings a low one down to the baseline."""

_MARKUP = re.compile(r"[\\`*_~\[<&$]|==|%%")
_MISREAD = re.compile(
    r"[\\`*_~\[\]<&$|@\x01-\x03]|^[#>+=:-]|[!#]$|\((?!\S)|:(?=//)|(?<=www)\.|(?<=\d)[.)](?!\S)", re.MULTILINE
)
_ONLY_STARTING_A_LINE = ">+=:-"
_BARE_URL = re.compile(r"(https?://(?:[^\s<>()\"\x80-\U0010ffff]|[^\W_]|\([^\s<>()]*\))+(?<![.,;:!?'*\]]))")
_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_IMAGE_OPENER = re.compile(r"!(?=\[)")
# Brackets that close at once and lead nowhere cannot be an image, as in `vec![1, 2]`.
_POSSIBLE_IMAGE_OPENER = re.compile(r"!(?=\[)(?!\[[\w ,;.\"'&+-]*\](?![(\[]))")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_EMPHASIS = {"em": "*", "strong": "**", "s": STRUCK}


def escape(text: str) -> str:
    return _MISREAD.sub(lambda character: f"&#{ord(character[0])};", text)


def has_markup(text: str) -> bool:
    return len(text) <= LONGEST_PARAGRAPH and _MARKUP.search(text) is not None


def styles_in(markdown: str) -> set[str]:
    return {stand_in for stand_in in _STAND_INS if stand_in in markdown}


def prose(markdown: str, line: int = 1, label: str = "") -> Block:
    """The only way to a prose block. Whatever the client makes of the text, it cannot find an image in it."""
    tildes: Tildes = ""
    for stand_in, (style, otherwise) in _STAND_INS.items():
        if stand_in in markdown:
            markdown = markdown.replace(stand_in, otherwise if tildes else "~~")
            tildes = tildes or style
    if "![" in markdown:
        markdown = (_IMAGE_OPENER if "]:" in markdown else _POSSIBLE_IMAGE_OPENER).sub("!\u2060", markdown)
    return Block("prose", markdown, line, label, tildes, right_to_left=reads_right_to_left(markdown))


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def reads_right_to_left(text: str) -> bool:
    """A paragraph takes the direction of its first letter."""
    return has_right_to_left(text) and has_right_to_left(next(filter(str.isalpha, text), ""))


def code_span(code: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    code = re.sub(r"[\n\x01-\x03]", " ", code)
    padded = code.strip() and (code[0] in "` " or code[-1] in "` ")
    return f"{ticks} {code} {ticks}" if padded else f"{ticks}{code}{ticks}"


def local_link(token: Token) -> Link | None:
    """Where in the vault a wikilink, link or image leads. None for the web, and for other tokens."""
    if token.type == "wikilink":
        return parse_link(token.content)._replace(embed=token.markup.startswith("!"))
    address = str(token.attrs.get("href") or token.attrs.get("src") or "")
    if not address or _REMOTE.match(address):
        return None
    target, _, anchor = address.partition("#")
    return Link(unquote(target), unquote(anchor), token.content, embed=token.type == "image")


class TextWriter:
    """Writes the paragraphs of one document, whose footnotes and link definitions it remembers."""

    def __init__(self, resolve: Resolve, env: dict[str, object]) -> None:
        self._resolve = resolve
        self._env = env
        self._footnotes: dict[str, int] = {}

    def text(self, source: str) -> str:
        return self.tokens(parse_spans(source, self._env)) if has_markup(source) else self._words(source)

    def tokens(self, tokens: Sequence[Token], *, in_link: bool = False) -> str:
        pieces: list[str] = []
        emphases: dict[int, bool] = {}
        position = 0
        has_maths = any(token.type == "maths" and drawable(token.content) for token in tokens)
        word_by_word = has_maths and sum(len(token.content) for token in tokens) < LONGEST_WORD_BY_WORD
        while position < len(tokens):
            token, end = tokens[position], position + 1
            if token.type == "link_open":
                end = next(at for at in range(end, len(tokens)) if tokens[at].type == "link_close") + 1
                pieces.append(self._link(token, self.tokens(tokens[position + 1 : end - 1], in_link=True)))
            elif token.type in ("text", "text_special"):
                while end < len(tokens) and tokens[end].type in ("text", "text_special"):
                    end += 1
                words = "".join(part.content for part in tokens[position:end])
                words = escape(words) if in_link else self._words(words)
                pieces.append(_BETWEEN_WORDS.sub(f"\\g<0>{_NO_FORMULA}", words) if word_by_word else words)
            elif word_by_word and token.type in ("softbreak", "hardbreak"):
                pieces.append("\n\n" if token.level == 0 else " ")
            else:
                if token.tag in _EMPHASIS:
                    emphases[len(pieces)] = token.nesting > 0
                pieces.append(self._markup(token, in_link))
            position = end
        for at, opens in emphases.items():
            pieces[at] = _touching_a_letter(pieces, at, opens)
        return _joined(pieces)

    def footnote_mark(self, name: str) -> str:
        number = self._footnotes.setdefault(name, len(self._footnotes) + 1)
        return str(number).translate(_SUPERSCRIPTS)

    def _markup(self, token: Token, in_link: bool) -> str:
        match token.type:
            case "softbreak" | "hardbreak":
                return "\n"
            case "code_inline":  # The client would give a link that is code no sign of being one.
                return escape(token.content) if in_link else code_span(token.content)
            case "maths":
                formula = drawable(token.content)
                # Emphasis cannot close after a space, so a word joiner follows it.
                return f"${_STRUT} {formula}${_AFTER_FORMULA}\u2060" if formula else code_span(token.markup)
            case "footnote":
                return self.footnote_mark(token.content)
            case "aside" | "highlight":
                inner = self.tokens(parse_spans(token.content, self._env), in_link=in_link)
                return f" *({inner.strip()})*" if token.type == "aside" else f"{HIGHLIGHT}{inner}{HIGHLIGHT}"
            case "wikilink" | "image":
                link = local_link(token)
                label = escape(link.shown if link else f"Image: {token.content or token.attrs['src']}")
                return label if in_link else self._link(token, label or escape(token.markup))
            case _:
                return _EMPHASIS.get(token.tag, "")

    def _words(self, text: str) -> str:
        if "://" not in text or len(text) > LONGEST_PARAGRAPH:
            return escape(text)
        parts = _BARE_URL.split(text)
        return "".join(
            _anchor(escape(part), part) if at % 2 else escape(part) for at, part in enumerate(parts)
        )

    def _link(self, token: Token, label: str) -> str:
        address = str(token.attrs.get("href") or token.attrs.get("src") or "")
        label = label.strip() or escape(address)
        if not (link := local_link(token)):
            return _anchor(label, address) if address else label
        if path := self._resolve(link.target):
            link = link._replace(target=path)
        elif link.target:
            label = f"{MISSING}{label}{MISSING}"
        return wiki_anchor(label, link)


def _touching_a_letter(pieces: Sequence[str], at: int, opens: bool) -> str:
    """The client reads no emphasis mark between a letter outside it and punctuation inside."""
    before, after = "".join(pieces[max(at - 1, 0) : at])[-1:], "".join(pieces[at + 1 : at + 2])[:1]
    outside, inside = (before, after) if opens else (after, before)
    if not outside.isalnum() or inside.isalnum():
        return pieces[at]
    return f"{pieces[at]}\u2060" if opens else f"\u2060{pieces[at]}"


def _joined(pieces: Sequence[str]) -> str:
    """The client decodes no entity straight after a backtick."""
    written = [""]
    for piece in filter(None, pieces):
        if written[-1].endswith("`") and piece.startswith("&#"):
            code, _, rest = piece[2:].partition(";")
            character = chr(int(code))
            piece = character + rest if character in _ONLY_STARTING_A_LINE else f"\u2060{piece}"
        written.append(piece)
    return "".join(written)


def wiki_anchor(label: str, link: Link) -> str:
    return _anchor(label, WIKI_SCHEME + quote(link.destination, safe="/#", errors="replace"))


def _anchor(label: str, address: str) -> str:
    return f"[{label}]({quote(address, safe=':/?#@&=+,;%!', errors='replace')})"
