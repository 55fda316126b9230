"""How markdown looks. A style sheet is sent with each block, so it holds only what the block uses."""

import re
from functools import cache
from typing import Any, NamedTuple

import flet as ft

from wikichat.model.blocks import Block, Tildes
from wikichat.ui.fonts import FALLBACKS, ITALIC, MONO, TEXT, TITLE
from wikichat.ui.theme import ACCENT, HAIRLINE, INK, QUIET

LINE_HEIGHT = 1.55
BLOCK_GAP = 10
LIST_INDENT = 26
BULLET_GAP = 6
WARM = ft.Colors.TERTIARY


class Voice(NamedTuple):
    """The type of a run of prose."""

    size: float = 16
    color: ft.ColorValue = INK
    weight: ft.FontWeight | None = None
    align: ft.MainAxisAlignment | None = None


BODY = Voice()


def _face(family: str, **options: Any) -> ft.TextStyle:
    return ft.TextStyle(font_family=family, font_family_fallback=[TEXT, *FALLBACKS], **options)


@cache
def text_style(voice: Voice) -> ft.TextStyle:
    return ft.TextStyle(size=voice.size, height=LINE_HEIGHT, color=voice.color, weight=voice.weight)


_TILDES: dict[Tildes, ft.TextStyle] = {
    "struck": ft.TextStyle(decoration=ft.TextDecoration.LINE_THROUGH),
    # Only another decoration displaces the client's own line through the text.
    "highlight": ft.TextStyle(
        bgcolor=ft.Colors.TERTIARY_CONTAINER,
        decoration=ft.TextDecoration.UNDERLINE,
        decoration_color=ft.Colors.TERTIARY_CONTAINER,
    ),
    "missing": ft.TextStyle(
        color=QUIET,
        weight=ft.FontWeight.W_400,
        decoration=ft.TextDecoration.UNDERLINE,
        decoration_style=ft.TextDecorationStyle.DASHED,
        decoration_color=QUIET,
    ),
}
_HEADING_SIZES = (26, 21, 18, 16, 16, 16)
_SIGNS = re.compile(r"[*`\[]|(?:^|(?<= ))(?:#{1,6}|-|\d+[.)]) ", re.MULTILINE)


def style_sheet(block: Block, voice: Voice) -> ft.MarkdownStyleSheet:
    signs = {sign if sign[0] in "*`#" else "*" if sign == "[" else "-" for sign in _SIGNS.findall(block.text)}
    if "***" in block.text:
        signs.add("***")
    return _style_sheet(frozenset(signs), block.tildes, voice)


@cache
def _style_sheet(signs: frozenset[str], tildes: Tildes, voice: Voice) -> ft.MarkdownStyleSheet:
    sheet = ft.MarkdownStyleSheet(
        p_text_style=text_style(voice),
        block_spacing=BLOCK_GAP,
        del_text_style=_TILDES.get(tildes),
        text_alignment=voice.align,
    )
    if "*" in signs:
        sheet.strong_text_style = ft.TextStyle(weight=ft.FontWeight.W_600)
        sheet.em_text_style = ft.TextStyle(font_family=ITALIC, italic=True)
        sheet.a_text_style = ft.TextStyle(color=ACCENT, weight=voice.weight or ft.FontWeight.W_500)
    if "`" in signs:
        # Code alone on its line inherits no height, and would sit above its neighbours.
        tint = ft.Colors.with_opacity(0.07, INK)
        sheet.code_text_style = _face(MONO, size=voice.size - 2, height=LINE_HEIGHT, bgcolor=tint)
    if "-" in signs:
        sheet.list_bullet_text_style = text_style(Voice(voice.size, QUIET))
        sheet.list_indent = LIST_INDENT
        sheet.list_bullet_padding = ft.Padding.only(right=BULLET_GAP)
    if "***" in signs:
        sheet.horizontal_rule_decoration = ft.BoxDecoration(
            border=ft.Border.only(top=ft.BorderSide(1, HAIRLINE))
        )
    for level, size in enumerate(_HEADING_SIZES, 1):
        if f"{'#' * level} " in signs:
            style = _face(TITLE, size=size, height=1.3, color=INK, weight=ft.FontWeight.W_600)
            setattr(sheet, f"h{level}_text_style", style)
            setattr(sheet, f"h{level}_padding", ft.Padding.only(top=size // 2))
    return sheet


CODE_SHEET = ft.MarkdownStyleSheet(
    code_text_style=_face(MONO, size=13.5, height=1.5, color=INK),
    codeblock_padding=ft.Padding(14, 0, 14, 14),
    codeblock_decoration=ft.BoxDecoration(),
)
CODE_FRAME_SHEET = ft.MarkdownStyleSheet(codeblock_decoration=ft.BoxDecoration())

# Colour roles and not a stock theme, so that code follows light and dark by itself.
_CODE_COLOURS = {
    ACCENT: ("keyword", "name", "section", "selector_tag", "addition", "attr", "built_in", "type"),
    WARM: ("string", "regexp", "symbol", "attribute"),
    ft.Colors.ERROR: ("number", "literal", "deletion"),
    QUIET: ("comment", "meta", "quote"),
}
CODE_THEME = ft.MarkdownCustomCodeTheme(
    root=ft.TextStyle(color=INK, bgcolor=ft.Colors.TRANSPARENT),
    **{part: ft.TextStyle(color=colour) for colour, parts in _CODE_COLOURS.items() for part in parts},
)

_CALLOUTS = {
    (ft.Icons.LIGHTBULB_OUTLINE, ACCENT): ("tip", "hint", "important"),
    (ft.Icons.CHECK_CIRCLE_OUTLINE, ACCENT): ("success", "check", "done", "todo"),
    (ft.Icons.NOTES, ACCENT): ("abstract", "summary", "tldr", "example"),
    (ft.Icons.HELP_OUTLINE, WARM): ("question", "help", "faq"),
    (ft.Icons.WARNING_AMBER, WARM): ("warning", "caution", "attention"),
    (ft.Icons.ERROR_OUTLINE, ft.Colors.ERROR): ("failure", "fail", "missing", "danger", "error", "bug"),
    (ft.Icons.FORMAT_QUOTE, QUIET): ("quote", "cite"),
}


def callout_look(kind: str) -> tuple[ft.IconData, ft.Colors]:
    return next((look for look, kinds in _CALLOUTS.items() if kind in kinds), (ft.Icons.INFO_OUTLINE, ACCENT))
