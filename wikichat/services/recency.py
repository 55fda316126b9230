"""The pages that a question about "the latest" or "recently" is after."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date

from wikichat.store.wiki import Wiki

GOOD_MATCH = 0.6
"""Of the best score among dated pages."""
NEWEST_LIFT = 0.5


def newest_pages(wiki: Wiki, today: date, is_open: Callable[[str], bool]) -> Iterator[str]:
    """Newest first: by their dates, or in a wiki without any, by when their files changed."""
    paths = [path for path, record in wiki.records.items() if record.facts.knowledge]
    if days := _past_days(wiki, paths, today):
        return filter(is_open, sorted(days, key=days.__getitem__, reverse=True))
    return filter(is_open, sorted(paths, key=lambda path: wiki.records[path].stamp[0], reverse=True))


def lifted_by_date(
    wiki: Wiki, scores: Mapping[str, float], today: date, is_open: Callable[[str], bool], *, personal: bool
) -> dict[str, float]:
    """New scores for the dated pages that match about equally well, which put the newest of them first.

    When a page was created counts only if `personal`: for "my latest recipe", not for "the latest edition".
    """
    facts = ((path, wiki.records[path].facts) for path in scores)
    dated = [path for path, known in facts if known.days or (personal and known.created)]
    dated.sort(key=scores.__getitem__, reverse=True)
    best = next((scores[path] for path in dated if is_open(path)), math.inf)
    good = _past_days(wiki, (path for path in dated if scores[path] >= GOOD_MATCH * best), today)
    places = {day: place for place, day in enumerate(sorted(set(good.values()), reverse=True))}
    if len(places) < 2:
        return {}
    # Pages of one day keep their order.
    return {
        path: best * (1 + NEWEST_LIFT / (2 + places[day] - min(scores[path] / best, 1)))
        for path, day in good.items()
    }


def _past_days(wiki: Wiki, paths: Iterable[str], today: date) -> dict[str, str]:
    """A plan for next month is not the latest note."""
    now = today.isoformat()
    return {path: day for path in paths if "" < (day := wiki.records[path].facts.day) <= now}
