"""How often the right pages are found: `python -m scripts.benchmark.retrieval FOLDER`.

FOLDER is a set, or holds one in each subfolder. A set is `pages.jsonl`, with lines of {slug, title, text},
and `questions.jsonl`, with lines of {question, history: [{role, content}], relevant: [slug]}.
"""

import math
import re
import sqlite3
import statistics
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import orjson

from wikichat.formats import front_matter
from wikichat.model.tree import new_message
from wikichat.services.retrieve import Retriever
from wikichat.store.pages import PageStore
from wikichat.store.vault import Vault

Row = dict[str, Any]
Method = Callable[[Row], list[str]]
RECALL_AT, NDCG_AT = 8, 10


def read_lines(file: Path) -> list[Row]:
    return [orjson.loads(line) for line in file.read_text("utf-8-sig").split("\n") if line.strip()]


def plain_bm25(pages: Sequence[Row]) -> Method:
    """FTS5 as it comes: the question's words ORed, over whole pages."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE pages USING fts5(slug UNINDEXED, title, text)")
    database.executemany("INSERT INTO pages VALUES (:slug, :title, :text)", pages)

    def ranked(question: Row) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question["question"])) or '""'
        rows = database.execute("SELECT slug FROM pages(?) ORDER BY rank LIMIT ?", (words, NDCG_AT))
        return [slug for (slug,) in rows]

    return ranked


def wikichat(pages: Sequence[Row], scratch: Path) -> Method:
    """The product's own path, from markdown files in a vault."""
    vault = Vault(scratch / "vault", scratch / "home")
    vault.wiki.mkdir(parents=True)
    for page in pages:
        head = front_matter.render({"title": page["title"]})
        (vault.wiki / f"{page['slug']}.md").write_text(head + page["text"], encoding="utf-8")
    store = PageStore(vault)
    store.refresh()
    retriever = Retriever(store)

    def ranked(question: Row) -> list[str]:
        history = [new_message(None, turn["role"], turn["content"]) for turn in question.get("history", ())]
        return [page.slug for page in retriever.sources(question["question"], history, NDCG_AT)]

    return ranked


def measure(method: Method, questions: Sequence[Row]) -> tuple[float, float]:
    """Mean recall and nDCG."""
    recalls, gains = [], []
    for question in questions:
        found, relevant = method(question), set(question["relevant"])
        recalls.append(len(relevant.intersection(found[:RECALL_AT])) / len(relevant))
        gain = sum(1 / math.log2(place + 2) for place, slug in enumerate(found) if slug in relevant)
        gains.append(gain / sum(1 / math.log2(place + 2) for place in range(min(len(relevant), NDCG_AT))))
    return statistics.fmean(recalls), statistics.fmean(gains)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    sets = sorted(file.parent for file in folder.rglob("questions.jsonl"))
    if not sets:
        raise click.ClickException(f"There is no questions.jsonl in or below {folder}.")
    title = f"recall@{RECALL_AT} / nDCG@{NDCG_AT}"
    click.echo(f"{title:<22}{'pages':>7}{'questions':>11}{'plain BM25':>16}{'wikichat':>16}")
    for data in sets:
        pages, questions = read_lines(data / "pages.jsonl"), read_lines(data / "questions.jsonl")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            results = [
                measure(method, questions) for method in (plain_bm25(pages), wikichat(pages, Path(scratch)))
            ]
        figures = "".join(f"{recall:>8.3f} / {ndcg:.3f}" for recall, ndcg in results)
        click.echo(f"{data.name:<22}{len(pages):>7}{len(questions):>11}{figures}")


if __name__ == "__main__":
    main()
