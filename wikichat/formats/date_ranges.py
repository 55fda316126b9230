"""The words that make a range of dates, in text that `date_words.in_english` has prepared."""

import re

from wikichat.formats.date_words import MONTH_NAME, ORDINAL

CONTEXT = 40
"""How many characters before a date can bear on it."""

_ARTICLE = r"(?: (?:the|dem|den|zum|le|la|el|il|o|os|dia))*"
_TO_IN_ENGLISH = r" ?(?:[-–—]|\.\.) ?| (?:up to|to|until|till|through|thru) "
_TO_ELSEWHERE = "bis|au|jusqu.au?|al?|hasta|fino al?|ate|tot(?: en met)?|t/m|по|до"
_TO = f"{_TO_IN_ENGLISH}| (?:{_TO_ELSEWHERE}){_ARTICLE} "
_AND = rf" (?:and|und|et|y|e|en|и){_ARTICLE} "
_BETWEEN = "between|zwischen|entre|tra|fra|tussen|между"
_FROM = "from|von|de|da|van|с"
_SINCE = "since|seit|depuis|desde|dal|sinds|с|со"
_NOW = "now|jetzt|maintenant|ahora|agora|nu"
_NUMBER_AFTER = r"\.?,? (?:the |del? )?\d"
_FIRST_DAY = rf"(?<![\w/.:-])(?P<first>\d\d?){ORDINAL}\.?"
_LAST_DAY = rf"(?:the )?(?P<last>\d\d?){ORDINAL}"
_SHORT_FORMS = (
    rf"{_FIRST_DAY}(?P<link>{_TO}|{_AND}){_LAST_DAY}\.? (?:of |de )?(?P<month>{MONTH_NAME})",
    rf"\b(?P<month>{MONTH_NAME})\.? (?:the )?{_FIRST_DAY}(?P<link>{_TO_IN_ENGLISH}| and ){_LAST_DAY}"
    rf"(?![:/-]\d|\.? (?:of )?{MONTH_NAME})",
)


def written_out(text: str) -> str:
    """With both ends as whole dates: "10-14 december" becomes "10 december-14 december"."""

    def both_days(match: re.Match[str]) -> str:
        first, link, last, month = match.group("first", "link", "last", "month")
        return f"{first} {month}{link}{last} {month}" if int(first) < int(last) else match[0]

    def both_months(match: re.Match[str]) -> str:
        opening, first, link, last = match.groups()
        has_number = re.match(_NUMBER_AFTER, match.string[match.end() :])
        return f"{opening} in {first}{link}{'' if has_number else 'in '}{last}"

    if not re.search(rf"\b{MONTH_NAME}", text):
        return text
    for pattern in _SHORT_FORMS if re.search(r"\d\D{1,15}\d", text) else ():
        text = re.sub(pattern, both_days, text)
    # A month by itself is a date only after "in": it may be a verb or a name.
    alone = rf"{MONTH_NAME}(?!{_NUMBER_AFTER})"
    text = re.sub(rf"\b({_FROM}|{_BETWEEN}) ({alone})({_TO}|{_AND})({MONTH_NAME})", both_months, text)
    return re.sub(rf"\b({_SINCE}) ({alone})", r"\1 in \2", text)


def joins(before: str, between: str) -> bool:
    """Whether two dates are the ends of a range, by the text before the first and between the two."""
    if re.fullmatch(f"(?:{_TO})(?:the )?", between):
        return "compar" not in before[-CONTEXT:]
    return bool(re.fullmatch(_AND, between)) and _ends_with(_BETWEEN, before)


def runs_until_now(before: str, after: str) -> bool:
    return _ends_with(_SINCE, before) or bool(re.match(rf"(?:{_TO})(?:{_NOW})\b", after))


def _ends_with(words: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{words}){_ARTICLE} $", text[-CONTEXT:]))
