"""Showing other people's text in a terminal."""

_CONTROL_CHARACTERS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


def printable(text: str) -> str:
    """Without the characters through which a model or a document could command the terminal."""
    return text.translate(_CONTROL_CHARACTERS)
