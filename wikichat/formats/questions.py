"""Telling what a question is about from how it is put. In other languages than English, rarity decides."""

import re

from wikichat.formats.search_text import QUOTES, SIGNED_WORD

_ENGLISH = """
a about above after again against all also am an and any anything are aren as at be because been before being
below between both but by can could couldn d did didn do does doesn doing don down during each else few for
from further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is
isn it its itself just ll m may me might more most must my myself no nor not now of off on once only or other
our ours out over own re s same shall she should shouldn so some something such t than that the their theirs
them themselves then there these they this those through to too under until up us ve very was wasn we were
weren what when where whether which while who whom whose why will with would wouldn you your yours yourself
"""
_ASKING = "please tell explain describe thanks thank hello hi ok okay yes know mean meant many much"
_CHINESE = "的 了 是 吗 呢 吧 啊 什 么 哪 谁 我 你"

STOPWORDS = frozenset(f"{_ENGLISH} {_ASKING} {_CHINESE}".split())

_FRAMING = re.compile(
    r"\b(?:(?:according to )?my (?:notes?|wiki|vault)(?: says?)?|^notes? (?:on|about|from)"
    r"|(?:give|show|remind|help) me|i (?:wrote|noted|write(?= about| on))"
    r"|(?:(?:quick|short|brief) )?(?:summary|overview) of|summari[sz]e|elaborate|go on"
    r"|(?:an|another|more|some|for) examples?|(?:more|in) details?)\b",
    re.IGNORECASE,
)
_STRESSED = re.compile(
    rf"[`{QUOTES}][^`{QUOTES}\n]{{1,40}}[`{QUOTES}]|\b[^\W_]++_\w+|(?<=[a-z,] )[A-Z][A-Za-z]+"
)
# No article stands before these words unless they are names: "a for loop", "the where clause".
_AFTER_ARTICLE = re.compile(
    r"\b(?:an?|the) (for|while|if|else|do|with|where|when|in|as|or|and|not|until|from|into|to|this)(?= \w)"
)
_SIGNS = re.compile(rf"`[^\w\s`]{{1,4}}`|(?<!\w){SIGNED_WORD}")
_REFERS_BACK = re.compile(
    r"\b(?:its?|they|them|their|that|this|these|those|he|she|his|her|him|ones?|there)\b"
    r"|^(?:and|any|what about|how about|then|so|no)\b",
    re.IGNORECASE,
)


_LATEST = re.compile(
    r"\b(?:latest|newest|(?:most )?recent(?:ly)?|lately|(?:my|our|i|we) last|last time)\b", re.IGNORECASE
)
_ANY_NOTE = re.compile(
    r"\b(?:notes?|pages?|entry|entries|happen(?:ed|ing)|going on|work(?:ed|ing)? on|done|wr[io]te|written)\b",
    re.IGNORECASE,
)


def subject_of(question: str) -> str:
    """Without phrases such as "remind me what my notes say", whose words would match the wrong pages."""
    return _FRAMING.sub(" ", question)


def unimportant_in(question: str) -> frozenset[str]:
    """The stopwords, less those that it uses as names: `for`, "to do", and_then, the WHO, my niece May."""
    stressed = re.findall("[a-z]{2,}", " ".join(_STRESSED.findall(question)).lower())
    return STOPWORDS.difference(stressed, _AFTER_ARTICLE.findall(question))


def signs_in(question: str) -> list[str]:
    """The names that lie in their punctuation, which the index drops: C++, F#, `?`."""
    return list(dict.fromkeys(_SIGNS.findall(question)))


def latest_of(question: str) -> str | None:
    """What it wants the latest of: "daily" for "my latest daily note". Empty if anything will do.

    None if it does not ask for the latest, or has the word as a name: the `latest` tag.
    """
    if not _LATEST.search(_STRESSED.sub(" ", question)):
        return None
    subject = _ANY_NOTE.sub(" ", subject_of(_LATEST.sub(" ", question)))
    return "" if unimportant_in(subject).issuperset(re.findall(r"\w+", subject.lower())) else subject


def is_personal(question: str) -> bool:
    return bool(re.search(r"\b(?:i|my|we|our)\b", question, re.IGNORECASE))


def refers_back(question: str) -> bool:
    return bool(_REFERS_BACK.search(question))
