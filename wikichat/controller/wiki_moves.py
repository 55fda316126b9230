"""Finding a page that another program has moved or renamed. In any doubt, it is not found."""

from collections.abc import Sequence
from typing import NamedTuple

from wikichat.formats.page import is_conflict_copy
from wikichat.model.errors import WikichatError
from wikichat.store.page_files import stamp_at
from wikichat.store.pages import PageStore
from wikichat.store.wiki import Wiki

SHARE_UNCHANGED = 2 / 3
"""Of its lines, for a page that was edited as well as moved."""


class Trace(NamedTuple):
    """What set a page apart from all others when it was last seen, so that no twin is taken for it."""

    stamp: Sequence[int] = ()
    marks: str = ""
    has_twin: bool = False
    own_marks: Sequence[str] = ()


class Whereabouts(NamedTuple):
    path: str
    trace: Trace
    gone: bool = False


def locate(pages: PageStore, path: str, text: str, trace: Trace) -> Whereabouts:
    """Where the page is that was at `path`, and held `text`."""
    wiki = pages.wiki()
    if not stamp_at(pages.vault.root, path):
        found = _untouched(wiki, trace) or _rewritten(pages, text, trace)
        if len(found) != 1:
            return Whereabouts(path, trace, gone=True)
        (path,) = found
    record = wiki.records.get(path)
    # An unchanged page keeps its trace, since sync may bring the new file before it removes the old.
    if record and record.stamp != tuple(trace.stamp):
        trace = Trace(record.stamp, record.facts.marks)
        trace = trace._replace(
            has_twin=len(_untouched(wiki, trace)) > 1,
            own_marks=[mark for mark in trace.marks.split() if set(wiki.by_mark[mark]) == {path}],
        )
    return Whereabouts(path, trace)


def _untouched(wiki: Wiki, trace: Trace) -> list[str]:
    """A plain move keeps a file's time and size."""
    stamp = tuple(trace.stamp)
    return [
        path
        for path, record in wiki.records.items()
        if record.stamp == stamp
        and record.facts.marks == trace.marks
        and not (trace.has_twin or is_conflict_copy(path))
    ]


def _rewritten(pages: PageStore, text: str, trace: Trace) -> list[str]:
    """A page that merely quotes this one has its marks too, so the rest must match as well."""
    by_mark, lines = pages.wiki().by_mark, _lines(text)

    def is_alike(path: str) -> bool:
        try:
            others = _lines(pages.read(path).text)
        except WikichatError:
            return False
        return len(lines & others) >= SHARE_UNCHANGED * max(len(lines), len(others))

    holders = {path for mark in trace.own_marks for path in by_mark.get(mark, ())}
    return [path for path in holders if not is_conflict_copy(path) and is_alike(path)]


def _lines(text: str) -> set[str]:
    return set(filter(None, map(str.strip, text.splitlines())))
