import os
import threading

import pytest

from wikichat.model.errors import CancelledError, WikichatError
from wikichat.model.progress import Refreshed
from wikichat.store import page_files
from wikichat.store.pages import BATCH, PageChangedError, PageStore
from wikichat.store.trash import Trash
from wikichat.store.vault import Vault


def found(pages, query):
    return [hit.entry.path for hit in pages.search(query)]


def test_pages_are_all_markdown_outside_chats_raw_and_hidden_folders(wiki, pages, vault):
    (vault.root / "loop").symlink_to(vault.root)
    wiki(
        dict.fromkeys(
            ["A.MD", "x/chats/b.md", "chats/c.md", "raw/d.md", ".trash/e.md", "x/p.png", "empty.md"], ""
        )
    )
    assert [entry.path for entry in pages.entries()] == ["A.MD", "x/chats/b.md", "empty.md"]
    assert [pages.resolve(name) for name in ("p.png", "d", "chats/c", "e")] == [
        "x/p.png",
        "raw/d.md",
        "chats/c.md",
        None,
    ]
    assert pages.problems() == []


def test_a_refresh_reads_only_what_changed(wiki, put, pages, vault, monkeypatch):
    wiki({"a.md": "apple", "b.md": "banana", "c.md": "cherry"})
    read, real = [], page_files.read_text
    monkeypatch.setattr(page_files, "read_text", lambda root, path: read.append(path) or real(root, path))
    assert PageStore(vault).refresh() == Refreshed()
    put({"a.md": "apricot"})
    (vault.root / "b.md").rename(vault.root / "d.md")
    changed, removed = pages.refresh()
    assert (sorted(changed), removed, sorted(read)) == (["a.md", "d.md"], ("b.md",), ["a.md", "d.md"])
    assert (found(pages, "apple"), found(pages, "banana")) == ([], ["d.md"])


def test_a_change_that_another_process_indexed_is_still_reported(wiki, put, pages, vault):
    wiki({"a.md": "apple"})
    put({"b.md": "banana"})
    PageStore(vault).refresh()
    assert pages.refresh() == Refreshed(("b.md",))


def test_a_cancelled_first_index_is_usable_and_resumes(put, pages):
    put({f"{number}.md": "word" for number in range(BATCH + 5)})

    def stop(done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        pages.refresh(stop)
    assert len(pages.entries()) == BATCH
    reports = []
    pages.refresh(lambda *report: reports.append(report))
    assert reports == [(0, 5), (5, 5)]


@pytest.mark.parametrize("restart", [True, False])
def test_a_deleted_index_is_rebuilt(wiki, pages, vault, restart):
    wiki({"a.md": "apple"})
    for file in vault.device.glob("pages.sqlite*"):
        file.unlink()
    if restart:
        (pages := PageStore(vault)).refresh()
    assert found(pages, "apple") == ["a.md"]


@pytest.mark.parametrize("start", [0, 4096, 16384])
def test_a_corrupt_index_is_rebuilt(wiki, pages, vault, start):
    wiki({"a.md": "apple"})
    pages.index.close()
    file = vault.device / "pages.sqlite"
    file.write_bytes(file.read_bytes()[:start].ljust(file.stat().st_size, b"\xa5"))
    (pages := PageStore(vault)).refresh()
    assert found(pages, "apple") == ["a.md"]


def test_bad_files_are_reported_and_stop_nothing(wiki, pages, vault):
    os.mkfifo(vault.root / "pipe.md")
    bomb = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(9))
    wiki(
        {
            "good.md": "apple",
            "bomb.md": f"---\nk0: &k0 [x]\n{bomb}---\napple",
            "huge.md": b"x" * (page_files.MAX_PAGE_BYTES + 1),
            "latin.md": b"caf\xe9",
            "caf\udce9.md": "apple",
        }
    )
    messages = {problem.path: problem.message for problem in pages.problems()}
    causes = {"bomb.md": "expands", "huge.md": "10 MB", "latin.md": "UTF-8", "pipe.md": "ordinary"}
    causes["caf?.md"] = "name"
    assert messages.keys() == causes.keys()
    assert all(cause in messages[path] for path, cause in causes.items())
    assert sorted(found(pages, "apple")) == ["bomb.md", "good.md"]
    assert pages.refresh() == Refreshed()


@pytest.mark.parametrize("count", [1, 60])
def test_removed_text_leaves_no_trace_on_the_device(wiki, put, pages, vault, count):
    def traces():
        return [file.name for file in vault.device.glob("pages.sqlite*") if b"zyzzyva" in file.read_bytes()]

    wiki({f"{kind}{n}.md": "kept words, zyzzyva" for n in range(count) for kind in ("edited", "deleted")})
    assert traces()
    put({f"edited{n}.md": "kept words" for n in range(count)})
    for file in vault.root.glob("deleted*"):
        file.unlink()
    pages.refresh()
    assert traces() == []


def test_search_needs_every_word_anywhere_in_a_page_and_takes_no_syntax(wiki, pages):
    wiki(
        {
            "long.md": "alpha\n\n" + "filler words. " * 300 + "\n\nomega here",
            "short.md": "alpha",
            "Omega.md": "x",
        }
    )
    assert found(pages, "alpha omeg") == ["long.md"]
    assert [(hit.entry.path, hit.line) for hit in pages.search("omega")] == [("Omega.md", 0), ("long.md", 5)]
    assert [found(pages, query) for query in ('alpha" OR "x', "NEAR(", "text:alpha", "*", "\0")] == [[]] * 5


@pytest.mark.parametrize("query", ["strasse", "1.2.3", "🔁", "“to running”"])
def test_search_finds_the_line_of_another_spelling(wiki, pages, query):
    wiki({"a.md": "Süß " * 30 + "\nStraße, v1.2.3 🔁 to running\nEnd", "b.md": "Running to v1.3.2 🎉"})
    assert [(hit.entry.path, hit.line) for hit in pages.search(query)] == [("a.md", 2)]


def test_completion_prefers_the_start_of_a_name(wiki, pages):
    wiki({"Open sesame.md": "", "Sesame oil.md": "", "x.md": "---\naliases: [Sésame]\n---\n", "other.md": ""})
    assert [entry.slug for entry in pages.complete("sesame")] == ["x", "Sesame oil", "Open sesame"]


def test_backlinks_and_health_follow_resolution(wiki, pages):
    wiki(
        {
            "a/Note.md": "---\naliases: [Other name]\n---\n[[Note#self]]",
            "b/Note.md": "",
            "b/near.md": "[[note]] [[Missing]] `[[code]]`",
            "far.md": "---\nup: '[[a/Note]]'\n---\n",
            "alias.md": "[[other name]] [x](b/near.md)",
            "index.md": "[[far]]",
        }
    )
    assert [entry.path for entry in pages.backlinks("a/Note.md")] == ["alias.md", "far.md"]
    health = pages.health()
    assert [(link.source.path, link.target) for link in health.broken_links] == [("b/near.md", "Missing")]
    assert [entry.path for entry in health.orphans] == ["alias.md", "far.md"]


def test_each_write_keeps_the_exact_earlier_bytes(wiki, pages, vault):
    original = "\ufeffone\r\n"
    wiki({"a.md": original})
    pages.write("a.md", "two", expected=pages.read("a.md").text)
    pages.write("a.md", "three", expected="two")
    assert found(pages, "three") == ["a.md"]
    assert [pages.version_text(version) for version in pages.history("a.md")] == ["two", original]


@pytest.mark.parametrize("expected", [None, "what was read before"])
def test_a_write_never_replaces_text_that_the_writer_has_not_seen(wiki, pages, expected):
    wiki({"a.md": "edited elsewhere"})
    with pytest.raises(PageChangedError):
        pages.write("a.md", "mine", expected=expected)
    assert pages.read("a.md").text == "edited elsewhere"


def test_of_simultaneous_writers_exactly_one_wins(wiki, vault):
    wiki({"a.md": "start"})
    winners = []

    def write(text):
        try:
            PageStore(vault).write("a.md", text, expected="start")
        except PageChangedError:
            return
        winners.append(text)

    threads = [threading.Thread(target=write, args=(str(number),)) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert winners == [(vault.root / "a.md").read_text()]


@pytest.mark.parametrize("path", ["../a.md", "/a.md", "a/../../b.md", ".git/a.md", "chats/a.md", "a.txt"])
def test_a_write_stays_in_the_wiki(pages, path):
    with pytest.raises(WikichatError, match="not a place for a page"):
        pages.write(path, "text")


def test_a_deleted_page_comes_back_from_the_trash(wiki, pages):
    wiki({"x/a.md": "apple"})
    item = pages.delete("x/a.md")
    assert (pages.entries(), pages.refresh().changed) == ([], ())
    assert pages.restore(item) == "x/a.md"
    assert found(pages, "apple") == ["x/a.md"]


@pytest.mark.parametrize("name", ["llm-wiki-sample", "obsidian-demo", "obsidian-docs", "rust-wiki"])
def test_real_vaults_open_and_every_slug_leads_back(outside_data, home, name):
    pages = PageStore(Vault(outside_data(f"vaults/{name}"), home))
    pages.refresh()
    assert pages.entries()
    assert all(pages.resolve(entry.slug) == entry.path for entry in pages.entries())
    assert all(pages.is_shareable(entry.path) for entry in pages.entries())


def test_erasing_a_page_from_the_trash_erases_its_history(vault, pages):
    for path in ("gone.md", "rewritten.md"):
        pages.write(path, "First")
        pages.write(path, "Second", expected="First")
        pages.delete(path)
    pages.write("rewritten.md", "Afresh")
    Trash(vault).empty()
    assert [file.parent.name for file in vault.page_history.rglob("*Z.md")] == ["rewritten.md"]
