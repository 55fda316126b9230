import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.wiki_work import ask, make_chat, snapshot, write_pages
from wikichat.formats.page_edits import added_under, with_index_lines, with_source, without_additions
from wikichat.model.errors import WikichatError
from wikichat.model.filing import NameTakenError, PageChange, PageForm
from wikichat.store.changes import EditedError

FORM = PageForm("Neap tides", "neap-tides", "concept", ("sea",))
INDEX = (
    "\ufeff# Mine\r\n\r\nMy own words.\r\n\r\n## concepts\r\n- [[tides]]: mine\r\n\r\n## Later\r\nNo line end"
)


@pytest.fixture
def chat(space):
    return make_chat(
        space, "What are neap tides?", "Quadrature weakens them. See [[tides]].", title="Sea [notes]"
    )


def promote(space, chat, form=FORM, **options):
    return space.promoter.promote(chat.id, chat.path[1].id, form, **options)


def test_the_form_is_filled_from_the_answer(space, chat):
    assert space.promoter.suggest(chat, chat.path[1].id)[:3] == (
        "What are neap tides?",
        "what-are-neap-tides",
        "concept",
    )
    table = make_chat(space, "Compare", "# Rye **and** wheat\n\n| a | b |\n|---|---|\n| 1 | 2 |")
    assert space.promoter.suggest(table, table.path[1].id)[:3] == (
        "Rye and wheat",
        "rye-and-wheat",
        "comparison",
    )


async def test_promoting_writes_the_page_index_log_note_and_search(space, chat):
    promote(space, chat)
    page, files = space.pages.read("wiki/neap-tides.md"), snapshot(space.vault.root)
    assert (page.title, page.type, page.tags) == ("Neap tides", "concept", ("sea",))
    assert rf"[Sea \[notes\]](wikichat://chat/{chat.id}/{chat.path[1].id})" in page.body
    assert (
        files["index.md"]
        == b"# Wiki Index\n\n## Concepts\n\n- [[neap-tides|Neap tides]]: Quadrature weakens them.\n"
    )
    assert b"] promote | Neap tides\n" in files["log.md"]
    assert "See [[tides]].\n\n→ saved to [[neap-tides]]" in files[space.chats.path_of(chat.id)].decode()
    assert (await ask(space, "quadrature")).pages[0] == "neap-tides"


def test_what_a_person_wrote_in_the_index_stays_byte_for_byte(space, chat):
    write_pages(space.vault.root, {"wiki/Index.md": INDEX})
    space.pages.refresh()
    promote(space, chat)
    line = "- [[neap-tides|Neap tides]]: Quadrature weakens them.\r\n"
    files = snapshot(space.vault.root)
    assert files["wiki/Index.md"].decode() == INDEX.replace("mine\r\n", f"mine\r\n{line}")
    assert "index.md" not in files


@pytest.mark.parametrize(("slug", "path"), [("TIDES", "wiki/tides.md"), ("bread", "notes/Bread.md")])
def test_a_name_that_exists_is_never_overwritten_but_can_be_appended_to(space, chat, slug, path):
    before, old = snapshot(space.vault.root), space.pages.read(path)
    with pytest.raises(NameTakenError) as raised:
        promote(space, chat, FORM._replace(slug=slug))
    assert (raised.value.free_slug, snapshot(space.vault.root)) == (f"{slug}-2", before)
    promote(space, chat, FORM._replace(slug=slug), append=True)
    assert space.pages.read(path).body.startswith(f"{old.body}\n## Neap tides\n\nQuadrature")
    assert space.pages.version_text(space.pages.history(path)[0]) == old.text


@pytest.mark.parametrize("change", [{"slug": "../out"}, {"slug": "Index"}, {"title": " "}, {"type": "poem"}])
def test_a_bad_form_changes_nothing(space, chat, change):
    before = snapshot(space.vault.root)
    with pytest.raises(WikichatError):
        promote(space, chat, FORM._replace(**change))
    assert snapshot(space.vault.root) == before


def test_a_page_that_the_index_already_lists_is_not_listed_again(space, chat):
    write_pages(space.vault.root, {"index.md": "* [[Neap-Tides]], to be written"})
    promote(space, chat)
    assert snapshot(space.vault.root)["index.md"] == b"* [[Neap-Tides]], to be written"


def test_any_title_stays_text(space, chat):
    title = 'No: "x" ]] | #1\nprivate: true'
    page = space.pages.read(promote(space, chat, FORM._replace(title=title, slug="")).pages[0].path)
    assert (page.title, page.problem) == (title.replace("\n", " "), "")


async def test_an_answer_from_a_page_now_private_is_saved_as_private(space):
    reply = await ask(space, "gate code")
    space.pages.set_excluded_folders(["notes"])
    form = space.promoter.suggest(reply.chat, reply.node.id)
    assert not space.pages.is_shareable(promote(space, reply.chat, form).pages[0].path)


def test_undo_restores_the_exact_bytes(space, chat):
    write_pages(space.vault.root, {"index.md": INDEX})
    before = snapshot(space.vault.root)
    space.promoter.undo(promote(space, chat))
    assert snapshot(space.vault.root) == before
    assert space.pages.resolve("neap-tides") is None


def test_undo_keeps_later_work(space, chat):
    first = promote(space, chat)
    second = promote(space, chat, FORM._replace(slug="other"))
    space.promoter.undo(first)
    files = snapshot(space.vault.root)
    for name in ("index.md", "log.md"):
        assert b"[[other" in files[name] and b"[[neap-tides" not in files[name]
    (space.vault.wiki / "other.md").write_text("My edit")
    with pytest.raises(EditedError):
        space.promoter.undo(second)
    assert snapshot(space.vault.root) == files | {"wiki/other.md": b"My edit"}


def test_a_write_that_fails_takes_the_others_back(space, chat, monkeypatch):
    before, replace = snapshot(space.vault.root), os.replace

    def failing(source, target):
        if str(target).endswith("log.md"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(WikichatError, match=r"(?i)space|full"):
        promote(space, chat)
    space.recover()
    assert snapshot(space.vault.root) == before


DIE_BEFORE = """
import os, sys
from wikichat.cli.main import main
name, replace = sys.argv.pop(1), os.replace
os.replace = lambda source, target: os._exit(9) if str(target).endswith(name) else replace(source, target)
main()
"""


def crash(space, chat, name):
    arguments = ["--vault", space.vault.root, "promote", chat.id, chat.path[1].id, "--title", "Neap tides"]
    assert subprocess.run([sys.executable, "-c", DIE_BEFORE, name, *arguments]).returncode == 9


@pytest.mark.parametrize("name", ["change.journal", "wiki/neap-tides.md", "log.md", "sea-notes.md"])
def test_after_a_crash_the_next_start_has_all_of_it_or_none(space, chat, name):
    before = snapshot(space.vault.root)
    crash(space, chat, name)
    space.start()
    changed = {path for path, data in snapshot(space.vault.root).items() if before.get(path) != data}
    everything = {"wiki/neap-tides.md", "index.md", "log.md", space.chats.path_of(chat.id)}
    assert changed == (set() if name == "change.journal" else everything)


def test_a_file_edited_after_the_crash_wins(space, chat):
    before = snapshot(space.vault.root)
    crash(space, chat, "log.md")
    (space.vault.root / "log.md").write_text("Mine")
    space.start()
    assert snapshot(space.vault.root) == before | {"log.md": b"Mine"}


LINES = st.sampled_from(["## Concepts", "# Top", "- [[a]]", "", "text", "```", "---", "### Sub", "\ufeff"])


@given(st.lists(LINES, max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_additions_only_insert(lines, newline):
    text, page = newline.join(lines), PageChange("wiki/NEW.md", "NEW", "NEW", "concept", "", None, "")
    for after in (added_under(text, "Concepts", "NEW"), with_index_lines(text, [page])):
        shared = max(end for end in range(len(text) + 1) if after.startswith(text[:end]))
        assert after.endswith(text[shared:]) and after.count("NEW") == 1


def test_an_index_whose_lines_end_in_cr_gains_a_line_and_no_second_section():
    page = PageChange("wiki/b.md", "b", "b", "concept", "", None, "")
    index = "# Index\r\r## Concepts\r\r- [[a]]\r\r## Sources\r"
    patched = with_index_lines(index, [page])
    assert patched == index.replace("[[a]]\r", "[[a]]\r- [[b]]\r")
    assert without_additions(patched + "Mine\r", index, patched) == index + "Mine\r"


def test_a_new_source_leaves_the_list_as_its_owner_wrote_it():
    page = "---\r\nsources:\r\n  # Read in May\r\n  - A book  # lent to Jo\r\nrating: 4\r\n---\r\nText"
    assert with_source(page, "[[s]]", "2026-01-01") == page.replace("rating", '  - "[[s]]"\r\nrating')


def test_a_new_index_goes_beside_the_log(space, chat):
    write_pages(space.vault.root, {"wiki/log.md": "# Log\n"})
    promote(space, chat)
    assert [path for path in snapshot(space.vault.root) if "index" in path] == ["wiki/index.md"]
