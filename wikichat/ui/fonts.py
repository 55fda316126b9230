"""The bundled fonts, as paths under the assets folder. Their licences are in `assets/fonts`."""

TEXT = "Inter"
"""A variable font, so each weight from 400 to 700 is drawn as designed."""
ITALIC = "Inter Italic"
"""A family of its own, because Flet loads one file for each family."""
TITLE = "Literata"
"""A semibold serif for headings. Leave its weight unset."""
MONO = "monospace"
"""The family that Flet's markdown asks for by default."""

NATIVE_FONTS = {
    TEXT: "fonts/Inter.ttf",
    TITLE: "fonts/Literata-SemiBold.ttf",
    MONO: "fonts/JetBrainsMono.ttf",
    ITALIC: "fonts/Inter-Italic.ttf",
}
"""Enough for a window or a phone, where the system supplies other scripts."""

_FALLBACK_FONTS = {
    "Emoji": "fonts/fallback/Twemoji.woff2",
    "Scripts": "fonts/fallback/NotoSansScripts.woff2",
    "Symbols": "fonts/fallback/DejaVuSans.ttf",
    "CJK": "fonts/fallback/wqy-microhei.ttc",
}
FALLBACKS = list(_FALLBACK_FONTS)

FONTS = NATIVE_FONTS | _FALLBACK_FONTS
"""For the web client, which cannot see system fonts. They load in this order, after the first paint."""
