"""Telling maths from prices and brackets, and formulas that the client can draw from those it cannot."""

import re

from wikichat.formats.tex_commands import ARGUMENTS, DELIMITERS, ENVIRONMENTS, TEXT_COMMANDS

LONGEST_FORMULA = 4000
DEEPEST_GROUP = 40

_SIGN_OF_MATHS = re.compile(r"[\\^_=+<>]")
_WORD = re.compile(r"[^\W\d_]{2}")
_TOKEN = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|\S", re.DOTALL)
# What models often write, and the client's spelling of it.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(begin|end)\{(?:align|gather|gathered|split|equation|multline)\*?\}", r"\\\1{aligned}"),
        (r"\\(?:nonumber|notag)\b|\\label\{[^{}]*\}", ""),
        (r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
        (r"\\operatorname\*", r"\\operatorname"),
        (r"\\mbox\b", r"\\text"),
        (r"!\[", "! ["),
        (r"\s+", " "),
    )
]


def reads_as_maths(opener: str, content: str, following: str = "") -> bool:
    """Whether what stands between two maths delimiters is a formula, given the character after them."""
    if opener == "\\[":  # Also how markdown escapes a bracket, as in \[1\].
        return bool(_SIGN_OF_MATHS.search(content))
    if opener != "$" or "\\" in content:
        return bool(content.strip())
    if following.isascii() and following.isalpha() and len(content) > 1:  # $HOME/$USER
        return False
    if content[-1] in "-–—/(,:;*" and content[-2:-1] != "^":
        return False
    is_amount = content[0].isdigit() or not content.isascii()
    return not (is_amount and _WORD.search(content) and not _SIGN_OF_MATHS.search(content))


def drawable(formula: str) -> str | None:
    """The formula as the client wants it, or None where it would show an error in its place."""
    if len(formula) > LONGEST_FORMULA or "`" in formula:
        return None
    for pattern, replacement in _RESPELLINGS:
        formula = pattern.sub(replacement, formula)
    if "\\\\" in formula and "\\begin" not in formula and "\\substack" not in formula:
        formula = f"\\begin{{aligned}}{formula}\\end{{aligned}}"
    tokens = _TOKEN.findall(formula)[::-1]
    try:
        _sequence(tokens, "", 0)
    except ValueError:
        return None
    return formula.strip() or None


def _sequence(tokens: list[str], closer: str, depth: int, *, words: bool = False) -> None:
    """Consume tokens, which are in reverse order, up to `closer`. Raises ValueError if they are not TeX."""
    scripts: set[str] = set()
    while tokens:
        token = tokens.pop()
        if token == closer:
            return
        if token in "^_" and not words and token not in scripts:
            scripts.add(token)
            _argument(tokens, depth, words)
        elif token != "'":
            scripts.clear()
            if not (token in ("&", "\\\\") and closer.startswith("\\end")):
                _atom(token, tokens, depth, words)
    if closer:
        raise ValueError(closer)


def _argument(tokens: list[str], depth: int, words: bool) -> None:
    if not tokens:
        raise ValueError("argument")
    _atom(tokens.pop(), tokens, depth + 1, words)


def _atom(token: str, tokens: list[str], depth: int, words: bool) -> None:
    name = token[1:]
    if depth > DEEPEST_GROUP or token in ("}", "^", "_", "&", "#", "$", "%", "\\"):
        raise ValueError(token)
    if token == "{":
        _sequence(tokens, "}", depth + 1, words=words)
    elif token.startswith("\\begin{") and token[7:-1] in ENVIRONMENTS:
        _sequence(tokens, token.replace("begin", "end", 1), depth + 1)
    elif token == "\\left":
        _delimiter(tokens)
        _sequence(tokens, "\\right", depth + 1)
        _delimiter(tokens)
    elif token == "\\middle" or name.rstrip("lmr") in ("big", "Big", "bigg", "Bigg"):
        _delimiter(tokens)
    elif name in ARGUMENTS and (not words or name in TEXT_COMMANDS or not name.isalpha()):
        if ARGUMENTS[name] and tokens[-1:] == ["["]:
            _sequence(tokens, "]", depth + 1)
        for _ in range(ARGUMENTS[name]):
            _argument(tokens, depth, words or name in TEXT_COMMANDS)
    elif name:
        raise ValueError(token)


def _delimiter(tokens: list[str]) -> None:
    if not tokens or tokens.pop() not in DELIMITERS:
        raise ValueError("delimiter")
