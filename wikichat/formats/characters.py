"""The characters that SQLite's tokenizer would get wrong: letters whose accents it keeps, and emoji."""

_ONE_LETTER = zip("łøđðħıёάέήίόύώϊϋΐΰς", "loddhiеαεηιουωιυιυσ", strict=True)
PLAIN_LETTERS = {"ß": "ss", "œ": "oe", "æ": "ae", "þ": "th", **dict(_ONE_LETTER)}
"""What people type for each, in lower case."""

SKIN_TONES = "\U0001f3fb-\U0001f3ff"
PICTURES = "\u231a-\u23ff\u25b6\u25c0\u2600-\u27bf\u2b05-\u2b55\U0001f000-\U0001faff"
FLAG_END = "(?:(?<=[\U0001f1e6-\U0001f1ff])[\U0001f1e6-\U0001f1ff])?"
"""A flag is two characters."""
EMOJI = f"[{PICTURES}]{FLAG_END}"
NOT_ASCII = r"[^\0-\x7f]"
"""Before a lookbehind, it lets the regex engine skip English text far faster than a long class would."""
RESPELT = f"{NOT_ASCII}(?<=[{''.join(PLAIN_LETTERS)}ẞŒÆÞŁØĐÐĦЁΆΈΉΊΌΎΏΪΫ{PICTURES}]){FLAG_END}"
"""Matches what `respelt` takes."""


def respelt(found: str) -> str:
    """A letter as it is typed, or an emoji as a word that no typed word begins like."""
    if letters := PLAIN_LETTERS.get(found.lower()):
        return letters
    return " " if is_skin_tone(found) else f" \ue000{''.join(str(ord(part)) for part in found)} "


def is_skin_tone(emoji: str) -> bool:
    return SKIN_TONES[0] <= emoji <= SKIN_TONES[-1]
