"""A markdown parser that also knows Obsidian's syntax and the ways in which models write maths."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from wikichat.formats.tex import reads_as_maths
from wikichat.formats.wikilinks import WIKILINK

DEEPEST_NESTING = 24
LONGEST_FORMULA_LINES = 80

_MATHS_FENCES = {"$$": "$$", "\\[": "\\]"}
_COMMENT_FENCES = {"%%": "%%", "<!--": "-->"}
_FOOTNOTE = re.compile(r"\[\^[^\]\s]{1,99}\]:")
_CELL = re.compile(r"(?:\[\[[^\[\]\n]{1,300}\]\]|\\.?|[^|\\])*+")
_CELL_WITH_SPANS = re.compile(r"(?:\[\[[^\[\]\n]{1,300}\]\]|`[^`]{1,300}`|\$[^$]{1,300}\$|\\.?|[^|\\])*+")

# Token type: its pattern, whose first group is the token's content.
_SPANS = {
    "wikilink": re.compile(f"!?{WIKILINK}"),
    "footnote": re.compile(r"\[\^([^\]\s]{1,99})\]"),
    "aside": re.compile(r"\^\[((?:[^\[\]]|\[\[[^\[\]]{1,300}\]\]|\[[^\[\]]{0,300}\]){1,999})\]"),
    "highlight": re.compile(r"(?<![=A-Za-z0-9])==(?![\s=])(.{1,999}?)(?<![\s=])==", re.DOTALL),
    "hardbreak": re.compile(r"<br ?/?>()", re.IGNORECASE),
    "maths": re.compile(
        r"\$\$([^$]{1,999})\$\$|\\\((.{1,999}?)\\\)|\\\[(.{1,999}?)\\\]"
        r"|(?<![A-Za-z0-9$])\$(?!\s)((?:\\.|[^$\\\n`]){1,999})(?<!\s)\$(?![\d$])",
        re.DOTALL,
    ),
    "comment": re.compile(r"%%(.{0,999}?)%%|<!--(.{0,999}?)-->", re.DOTALL),
    "styling": re.compile(r"</?(span|div|p|font|center|small|u|mark|kbd|details|summary)(?: [^<>]{0,300})?>"),
}
_EAST_ASIAN = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef]")
_SPAN_STARTS = frozenset("![^=<$\\%")


def parse_blocks(text: str, env: dict[str, object]) -> list[Token]:
    """Block tokens, whose text is still to be given to `parse_spans`. `env["page"]` hides comments."""
    return _parser().parse(text, env)


def parse_spans(text: str, env: dict[str, object]) -> list[Token]:
    parser = _parser()
    return parser.inline.parse(text, parser, env, [])


@cache
def _parser() -> MarkdownIt:
    options = {"html": False, "inline_definitions": True, "maxNesting": DEEPEST_NESTING + 4}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("inline")
    blocks = parser.block.ruler
    blocks.at("table", _table, {"alt": ["paragraph", "reference"]})
    blocks.before("table", "too_deep", _too_deep)
    for rule in (_maths, _comment, _footnote):
        blocks.before("blockquote", rule.__name__, rule, {"alt": ["paragraph", "reference"]})
    parser.inline.ruler.after("text", "spans", _span)
    parser.inline.ruler.at("emphasis", _emphasis)
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _opener(state: StateBlock, number: int, fences: dict[str, str]) -> str:
    start = state.bMarks[number] + state.tShift[number]
    return next((opener for opener in fences if state.src.startswith(opener, start)), "")


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser would drop whatever is nested past its limit, so that is read as plain text."""
    return state.level >= DEEPEST_NESTING and rules_block.paragraph(state, start, end, silent)


def _footnote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A footnote stays where it was written, and is not taken for a link's definition."""
    if not _FOOTNOTE.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    return silent or rules_block.paragraph(state, start, end, silent)


def _maths(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not (opener := _opener(state, start, _MATHS_FENCES)):
        return False
    lines = []
    for number in range(start, min(end, start + LONGEST_FORMULA_LINES)):
        line = _line(state, number)
        content, closer, after = line[2 if number == start else 0 :].partition(_MATHS_FENCES[opener])
        lines.append(content)
        if not line or after:
            return False
        if closer:
            formula = "\n".join(lines).strip()
            if not formula or (number == start and not reads_as_maths(opener, formula)):
                return False
            if not silent:
                token = state.push("maths_block", "", 0)
                token.content, token.map, state.line = formula, [start, number + 1], number + 1
            return True
    return False


@lru_cache(maxsize=2)
def _last_index(text: str, part: str) -> int:
    return text.rfind(part)


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A comment that begins a line may span paragraphs. One that never closes hides nothing."""
    if not state.env.get("page") or not (opener := _opener(state, start, _COMMENT_FENCES)):
        return False
    closer = _COMMENT_FENCES[opener]
    inside = state.bMarks[start] + state.tShift[start] + len(opener)
    if _last_index(state.src, closer) < inside:
        return False
    after = state.src.index(closer, inside) + len(closer)
    last = start + state.src.count("\n", inside, after)
    if last >= end or state.src[after : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
    return True


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One token with the rows in its `meta`. Bars in links survive, and so do cells past the last column."""
    first = len(state.tokens)
    found = rules_block.table(state, start, end, silent)
    if found and not silent:
        heads = [token for token in state.tokens[first:] if token.type == "th_open"]
        lines = [_line(state, number) for number in range(start, state.line) if number != start + 1]
        del state.tokens[first:]
        token = state.push("table", "", 0)
        token.map = [start, state.line]
        token.meta = {
            "aligns": [str(head.attrs.get("style", "")).removeprefix("text-align:") for head in heads],
            "rows": [_cells(line, len(heads)) for line in lines],
        }
    return found


def _cells(line: str, columns: int) -> list[str]:
    def split(cell_at: Callable[[str, int], re.Match[str] | None]) -> list[str]:
        cells, position = [], int(line.startswith("|"))
        while position < len(line) and (cell := cell_at(line, position)):
            cells.append(cell[0].strip().replace("\\|", "|"))
            position = cell.end() + 1
        return cells

    cells = split(_CELL.match)
    if len(cells) > columns:
        cells = split(_CELL_WITH_SPANS.match)
        cells[columns - 1 :] = [" | ".join(filter(None, cells[columns - 1 :]))]
    return cells + [""] * (columns - len(cells))


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside emphasised punctuation, and Chinese and Japanese write none."""
    start, first = state.pos, len(state.delimiters)
    found = emphasis.tokenize(state, silent)
    if found and state.src[start] == "*":
        before, after = (
            state.src[max(start - 1, 0) : start],
            state.src[state.pos : min(state.pos + 1, state.posMax)],
        )
        if _EAST_ASIAN.search(before + after):
            for delimiter in state.delimiters[first:]:
                delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return found


def _span(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in _SPAN_STARTS:
        return False
    for kind, pattern in _SPANS.items():
        if not (match := pattern.match(state.src, state.pos, state.posMax)):
            continue
        content = match[match.lastindex or 0]
        opener = state.src[state.pos : match.start(match.lastindex or 0)]
        if kind == "maths" and not reads_as_maths(opener, content, state.src[match.end() : match.end() + 1]):
            return False
        if kind in ("comment", "styling") and not state.env.get("page"):
            return False
        # In `[[1]](url)` and in a link's label, the brackets belong to the link.
        if kind in ("wikilink", "footnote") and (silent or state.src.startswith("(http", match.end())):
            return False
        if not silent:
            token = state.push(kind, "", 0)
            token.content, token.markup = content, match[0]
        state.pos = match.end()
        return True
    return False
