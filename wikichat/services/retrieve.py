"""What a model is given of the wiki. Nothing private comes out of here."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from wikichat.model.page import Page, Passage
from wikichat.model.receipt import source_paths
from wikichat.model.tree import MessageNode
from wikichat.services.catalogue import partial_catalogue, whole_catalogue
from wikichat.services.passages import Source, choose_passages
from wikichat.services.ranking import Ranking, named_pages, rank
from wikichat.services.relevance import Relevance
from wikichat.services.sharing import Sharing
from wikichat.store.pages import PageStore
from wikichat.store.wiki import Wiki

KEPT_FROM_LAST_ANSWER = 2


class Retriever:
    def __init__(self, pages: PageStore) -> None:
        self.pages = pages
        self._relevance: Relevance | None = None

    def find(
        self,
        question: str,
        history: Sequence[MessageNode] = (),
        *,
        limit: int = 8,
        budget: int,
    ) -> list[Passage]:
        """Passages of at most `budget` characters in all: the best page first, each page in reading order.

        `history` is the path before the question. Pages that the question links to come whatever the limit.
        """
        sharing = Sharing(self.pages)
        named = named_pages(sharing.wiki, question)
        pages, ranking = self._choose(sharing, question, history, named, limit)
        ids = {page.path: sharing.wiki.records[page.path].id for page in pages}
        scores = self._relevance_in(sharing).passages(ranking.query, set(ids.values()))
        sources = [
            Source(page, ranking.pages.get(page.path, 0), scores[ids[page.path]], named.get(page.path))
            for page in pages
        ]
        return choose_passages(sources, sharing, budget)

    def sources(self, question: str, history: Sequence[MessageNode] = (), limit: int = 8) -> list[Page]:
        """The pages that `find` would draw on, best first."""
        sharing = Sharing(self.pages)
        return self._choose(sharing, question, history, named_pages(sharing.wiki, question), limit)[0]

    def catalogue(self, budget: int, question: str = "") -> str:
        """The wiki's index. `question` matters only where the whole cannot fit."""
        sharing = Sharing(self.pages)
        whole = whole_catalogue(sharing, budget)
        if whole is not None:
            return whole
        relevant = rank(self._relevance_in(sharing), question, (), (), is_open=sharing.seems_open, limit=0)
        return partial_catalogue(sharing, budget, relevant.pages)

    def catalogue_fits(self, budget: int) -> bool:
        return whole_catalogue(Sharing(self.pages), budget) is not None

    def shareable_text(self, text: str, from_path: str = "") -> str:
        """A text from the vault, without its links to private pages. Empty if its own page is private."""
        sharing = Sharing(self.pages)
        hidden = from_path in sharing.wiki.records and not sharing.allows(from_path)
        return "" if hidden else sharing.text(text, from_path)

    def _choose(
        self,
        sharing: Sharing,
        question: str,
        history: Sequence[MessageNode],
        named: Mapping[str, object],
        limit: int,
    ) -> tuple[list[Page], Ranking]:
        earlier = _pages_in_play(sharing.wiki, history)
        relevance = self._relevance_in(sharing)
        ranking = rank(relevance, question, history, earlier, is_open=sharing.seems_open, limit=limit)

        def readable(paths: Iterator[str]) -> Iterator[Page]:
            return filter(None, map(sharing.read, paths))

        pages = list(readable(iter(named)))
        room = max(limit - len(pages), 0)
        ranked = list(islice(readable(path for path in ranking.pages if path not in named), room))
        # A follow-up may name nothing, so the last answer's best pages keep a place.
        kept = [path for path in earlier if path in sharing.wiki.records and sharing.seems_open(path)]
        kept = [path for path in kept if path not in named][: min(KEPT_FROM_LAST_ANSWER, room // 4)]
        missing = list(readable(path for path in kept if all(page.path != path for page in ranked)))
        for page in reversed(ranked[:]):
            if len(ranked) + len(missing) > room and page.path not in kept:
                ranked.remove(page)
        return pages + ranked + missing, ranking

    def _relevance_in(self, sharing: Sharing) -> Relevance:
        relevance = self._relevance
        if relevance is None or relevance.wiki is not sharing.wiki:
            relevance = self._relevance = Relevance(sharing.wiki, self.pages.index)
        return relevance


def _pages_in_play(wiki: Wiki, history: Sequence[MessageNode]) -> list[str]:
    """Those that the last question named, then those that the last answer cited, or was given."""
    question = next((node.text for node in reversed(history[-2:]) if node.role == "user"), "")
    answer = next((node for node in reversed(history) if node.role == "assistant"), None)
    used = chain(named_pages(wiki, answer.text), map(wiki.resolve, source_paths(answer))) if answer else ()
    return list(dict.fromkeys(filter(None, chain(named_pages(wiki, question), used))))
