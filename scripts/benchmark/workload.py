"""The benchmark's vault, made from a seed: 2,000 chats of 20 messages, a chat of 2,000, and 2,000 pages."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from wikichat.model import clock
from wikichat.model.chat import DEFAULT_FOLDERS, MAIN_THREAD, Chat
from wikichat.model.tree import ID_ALPHABET, MessageNode, Role, Thread
from wikichat.store.chats import ChatStore
from wikichat.store.vault import Vault

SCALES = {"tiny": 0.01, "1": 1.0, "10": 10.0}
CHATS = PAGES = 2_000
CHAT_MESSAGES = 20
LONG_CHAT_MESSAGES = 2_000
QUESTION_WORDS, ANSWER_WORDS, PAGE_WORDS = 30, 250, 600
VOCABULARY_SIZE = 30_000
PAGE_TYPES = ("entity", "concept", "source", "comparison", "overview")
MODELS = ("large-model", "small-model")
START = datetime(2024, 1, 1, tzinfo=UTC)

_COMMONEST = """
the of and to a in is that it for was on with as be by at this have from or are not but an they which you one
we had all were their there can has more if will when would so what about up out them into some other than
then its only time could new these two may first also after any like now over such our most even made many
must before through back years where much way well down should because each just those people how too little
state good very make world still own see work long here between both life being under never day same another
"""
_SYLLABLES = [start + vowel for start in "bcdfghlmnprstvw" for vowel in ("a", "e", "i", "o", "u", "an", "er")]


@dataclass(frozen=True)
class Workload:
    """Scale multiplies the number of chats and of pages. The long chat keeps its length."""

    seed: int = 1
    scale: float = 1.0

    common_word = "time"
    """The commonest English noun, which is in about a third of the answers."""
    rare_word = "quillwort"
    """In one message of every 200th chat."""

    @property
    def chat_count(self) -> int:
        """Without the long chat."""
        return round(CHATS * self.scale)

    @cached_property
    def vocabulary(self) -> list[str]:
        """Commonest first: real words, then made-up ones that grow longer as they grow rarer."""
        rng = self._random("vocabulary")
        words = dict.fromkeys(_COMMONEST.split())
        while len(words) < VOCABULARY_SIZE:
            syllables = 2 if len(words) < 500 else rng.choice((2, 3, 3, 4))
            words["".join(rng.choices(_SYLLABLES, k=syllables))] = None
        return list(words)

    @cached_property
    def page_slugs(self) -> list[str]:
        rng = self._random("slugs")
        count = round(PAGES * self.scale)
        return ["-".join((*rng.sample(self.vocabulary[500:], 2), str(number))) for number in range(count)]

    def words(self, rng: random.Random, count: int) -> list[str]:
        return rng.choices(self.vocabulary, cum_weights=self._frequencies, k=count)

    def question(self, rng: random.Random) -> str:
        return " ".join(self.words(rng, _about(rng, QUESTION_WORDS))).capitalize() + "?"

    def prose(self, rng: random.Random, count: int) -> str:
        """Paragraphs of five sentences, with a link to a page at the end."""
        words = self.words(rng, _about(rng, count))
        sentences = [" ".join(words[at : at + 16]).capitalize() + "." for at in range(0, len(words), 16)]
        paragraphs = (" ".join(sentences[at : at + 5]) for at in range(0, len(sentences), 5))
        return "\n\n".join(paragraphs) + f" See [[{rng.choice(self.page_slugs)}]]."

    def chat(self, number: int, messages: int = CHAT_MESSAGES) -> Chat:
        rng = self._random(f"chat {number}")
        created = moment = START + timedelta(hours=number)
        model = MODELS[number % len(MODELS)]
        nodes: dict[str, MessageNode] = {}
        parent = None
        for position in range(messages):
            role: Role = "assistant" if position % 2 else "user"
            text = self.prose(rng, ANSWER_WORDS) if position % 2 else self.question(rng)
            if position == 1 and number % 200 == 0:
                text = f"{self.rare_word.capitalize()}. {text}"
            moment += timedelta(seconds=30)
            node = MessageNode(_id(rng, 8), parent, role, text, f"{moment:%H:%M:%S}", clock.stamp(moment))
            nodes[node.id] = node._replace(model=model) if position % 2 else node
            parent = node.id
        return Chat(
            _id(rng, 12),
            " ".join(self.words(rng, 6)).capitalize(),
            clock.stamp(created),
            clock.stamp(moment),
            folder=DEFAULT_FOLDERS[-1 if number % 4 == 3 else 0],
            nodes=nodes,
            threads=(Thread(MAIN_THREAD, "", parent, clock.stamp(moment)),),
        )

    @cached_property
    def long_chat(self) -> Chat:
        return self.chat(-1, LONG_CHAT_MESSAGES)

    def chats(self) -> Iterator[Chat]:
        """Every chat, the long one first. They name no model, so a send goes to the default one."""
        yield self.long_chat
        yield from map(self.chat, range(self.chat_count))

    def pages(self) -> Iterator[tuple[str, str]]:
        """Each page's path in the vault, and its text."""
        rng = self._random("pages")
        for slug in self.page_slugs:
            title = slug.replace("-", " ").capitalize()
            tags = ", ".join(rng.sample(self.vocabulary[500:550], 2))
            sections = "\n\n".join(
                f"## {rng.choice(self.vocabulary[200:]).capitalize()}\n\n{self.prose(rng, PAGE_WORDS // 3)}"
                for _ in range(3)
            )
            front_matter = f"title: {title}\nslug: {slug}\ntype: {rng.choice(PAGE_TYPES)}\ntags: [{tags}]"
            yield f"wiki/{slug}.md", f"---\n{front_matter}\n---\n\n# {title}\n\n{sections}\n"

    def write_pages(self, vault: Vault) -> None:
        vault.wiki.mkdir(parents=True, exist_ok=True)
        for path, text in self.pages():
            (vault.root / path).write_text(text, encoding="utf-8")
        lines = (f"- [[{slug}|{slug.replace('-', ' ').capitalize()}]]\n" for slug in self.page_slugs)
        (vault.root / "index.md").write_text("# Index\n\n" + "".join(lines), encoding="utf-8")

    def write_chats(self, vault: Vault) -> None:
        """Through the product's own store, which also indexes them in the vault's device folder."""
        store = ChatStore(vault)
        store.ensure_folders()
        chats = self.chats()
        while batch := list(itertools.islice(chats, 500)):
            store.create_many(batch)

    def write(self, vault: Vault) -> None:
        self.write_pages(vault)
        self.write_chats(vault)

    @cached_property
    def _frequencies(self) -> list[float]:
        """Zipf's law with Mandelbrot's offset, which gives “the” its 6% of English text."""
        return list(itertools.accumulate(1 / (rank + 1.7) ** 1.05 for rank in range(VOCABULARY_SIZE)))

    def _random(self, purpose: str) -> random.Random:
        return random.Random(f"{self.seed} {purpose}")


def _about(rng: random.Random, count: int) -> int:
    return rng.randint(count * 7 // 10, count * 13 // 10)


def _id(rng: random.Random, length: int) -> str:
    return "".join(rng.choices(ID_ALPHABET, k=length))
