import os

import pytest

from wikichat.formats.page import parse_page
from wikichat.model.tree import new_message
from wikichat.store.pages import PageStore

SECRET = "title: Biopsy Results\naliases: [Oncology]\n---\nZebra. The tumour was benign.\n"
GIVEAWAYS = ("biopsy", "oncology", "tumour", "lab-report", "hospital")
PUBLIC = {
    "index.md": "# Index\n- [[zoo]]: animals\n- [[lab-report|Biopsy]]: from the hospital\n  the tumour\n"
    "## Biopsy results\n| [[zoo]] | [x](health/lab-report.md) | hospital |\n",
    "log.md": "## [2026-01-01 10:00] promote | Biopsy Results\n## [2026-01-02 10:00] promote | zoo\n",
    "zoo.md": "---\nup: '[[lab-report]]'\n---\nZebra, after [[lab-report|the biopsy]].\n\n"
    "## See [[Oncology]]\n"
    "![[lab-report]] ![[relay]] [a](health/lab-report.md) [[Biopsy Results]] `[[lab-report]]`\n\n"
    "- [[lab-report]]: from the hospital\n\n[ref]: health/lab-report.md\n",
    "relay.md": "Passing on ![[lab-report#Top]]",
}


def everything_sent(retriever):
    question = "zebra tumour biopsy [[lab-report]] [[Oncology]] [[index]] [[log]] [[zoo]]"
    passages = retriever.find(
        question, [new_message(None, "assistant", "See [[health/lab-report]].")], budget=50_000
    )
    catalogues = [retriever.catalogue(budget, question) for budget in range(10, 400, 10)]
    texts = [retriever.shareable_text(text, path) for path, text in PUBLIC.items()]
    return repr([passages, catalogues, texts]).lower()


def assert_hidden(retriever):
    sent = everything_sent(retriever)
    assert [word for word in GIVEAWAYS if word in sent] == []
    assert all(word in sent for word in ("zebra, after", "animals", "promote | zoo", "passing on"))


def test_an_open_page_does_come_out_by_all_these_routes(wiki):
    sent = everything_sent(wiki({**PUBLIC, "health/lab-report.md": f"---\n{SECRET}"}))
    assert all(word in sent for word in GIVEAWAYS)


def test_a_private_page_never_comes_out(wiki):
    assert_hidden(wiki({**PUBLIC, "health/lab-report.md": f"---\nprivate: true\n{SECRET}"}))


def test_nor_one_made_private_since_the_last_refresh(wiki, put):
    retriever = wiki({**PUBLIC, "health/lab-report.md": f"---\n{SECRET}"})
    everything_sent(retriever)
    put({"health/lab-report.md": f"---\nprivate: true\n{SECRET}"})
    assert_hidden(retriever)


def test_nor_one_in_an_excluded_folder(wiki, pages):
    retriever = wiki({**PUBLIC, "health/lab-report.md": f"---\n{SECRET}", "healthy.md": ""})
    pages.set_excluded_folders(["/Health/"])
    assert_hidden(retriever)
    assert (pages.excluded_folders(), pages.is_shareable("healthy.md")) == (("Health",), True)


@pytest.mark.parametrize("new_name", ["medical", "old/health"])
def test_nor_once_that_folder_is_renamed(wiki, pages, vault, new_name):
    retriever = wiki({**PUBLIC, "health/lab-report.md": f"---\n{SECRET}"})
    pages.set_excluded_folders(["health"])
    os.renames(vault.root / "health", vault.root / new_name)
    PageStore(vault).refresh()
    assert "tumour" not in repr(retriever.find("zebra benign [[lab-report]]", budget=50_000))
    assert pages.excluded_folders() == ("health", new_name)
    assert [problem.path for problem in pages.problems()] == ["health"]


def test_pages_moved_into_an_open_folder_do_not_close_it(wiki, pages, vault):
    wiki({"health/walks.md": "Daily.", "notes/zoo.md": "Zebra."})
    pages.set_excluded_folders(["health"])
    os.renames(vault.root / "health/walks.md", vault.root / "notes/walks.md")
    pages.refresh()
    assert pages.excluded_folders() == ("health",)


@pytest.mark.parametrize("entry", ["health/", "/lab-.*t/"])
def test_nor_one_that_obsidian_excludes(wiki, entry):
    settings = f'{{"userIgnoreFilters": ["{entry}"]}}'
    assert_hidden(wiki({**PUBLIC, "health/lab-report.md": f"---\n{SECRET}", ".obsidian/app.json": settings}))


def test_nor_through_a_symbolic_link(wiki, pages, vault):
    (vault.root / "shortcut.md").symlink_to("health/lab-report.md")
    retriever = wiki({"health/lab-report.md": "zebra"})
    pages.set_excluded_folders(["health"])
    assert retriever.find("zebra", budget=1000) == []


def test_an_unreadable_list_of_exclusions_hides_everything_and_says_so(wiki, pages):
    retriever = wiki({"a.md": "zebra", ".llm-wiki/wikichat.json": '{"excluded_folders": ["x"'})
    assert (retriever.find("zebra [[a]]", budget=1000), retriever.catalogue(1000)) == ([], "")
    assert [problem.path for problem in pages.problems()] == [".llm-wiki/wikichat.json"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\r\nPrivate: Yes\r\n---\r\n",
        '---\n"private": "true" # why\n---\n',
        "---\n{private: true}\n---\n",
        "---\nprivate: [true]\n---\n",
        "---\nprivate: ture\n---\n",
        "---\nprivate：true\n---\n",
        "---\nprivate: true\nprivate: false\n---\n",
        "---\ntitle: a: b\nprivate: true\n---\n",
        "---\ntags: [a\n  private:\ttrue\n---\n",
        "---\nprivate:true\n---\n",
        "---\nprivate: true # never closed\ntext",
        "# Title on top\n\n---\nprivate: true\n---\n",
        "---\na: b\n---\n---\nprivate: true\n---\n",
        "private:: true",
    ],
)
def test_any_doubt_is_private(text):
    assert parse_page(text, "a.md").private


@pytest.mark.parametrize(
    "text",
    [
        "---\nprivate: false\n---\n",
        "---\ntitle: Private methods\nprivate:\n---\n",
        "Write this:\n\n```yaml\nprivate: true\n```",
        "Use `private: true` to hide a page.",
    ],
)
def test_talk_of_privacy_is_not(text):
    assert not parse_page(text, "a.md").private


def test_the_lines_under_a_private_item_stay_with_it_when_a_page_is_cut_up(wiki):
    item = "- [[lab-report]]:\n" + "  from the hospital\n" * 7 + "- [[zoo]] is open\n"
    retriever = wiki({"list.md": item * 40, "zoo.md": "", "lab-report.md": f"---\nprivate: true\n{SECRET}"})
    sent = "".join(passage.text for passage in retriever.find("[[list]]", budget=50_000))
    assert (sent.count("is open"), sent.count("hospital")) == (40, 0)
