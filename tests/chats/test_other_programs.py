import os
import shutil
import sys
import time
from dataclasses import replace

import pytest

from tests.chats.devices import branches, node_with, path, said, texts
from wikichat.model.editing import delete_branch
from wikichat.model.errors import WikichatError
from wikichat.model.progress import Refreshed
from wikichat.model.tree import new_message
from wikichat.services.watch import RECENT_FILES, Changed, Watcher
from wikichat.store import chat_indexing
from wikichat.store.trash import Trash

SECRET = "zqxjsecretzq"


@pytest.fixture
def asked(laptop):
    """A chat whose last question awaits its answer, the answer, and the file from before the question."""
    chat = laptop.start("Q", "A with a tpyo")
    stale = laptop.file(chat).read_bytes()
    chat = laptop.say(chat, "Q2")
    return chat, new_message(chat.thread.current_node, "assistant", "A2"), stale


@pytest.mark.parametrize("noticed", [False, True])
@pytest.mark.parametrize("event", ["edit", "rename", "move", "stale buffer", "delete", "delete question"])
def test_the_question_the_answer_and_the_outside_change_all_survive(laptop, asked, event, noticed):
    chat, answer, stale = asked
    file = laptop.file(chat)
    if event == "stale buffer":
        file.write_bytes(stale)
    laptop.edit(chat, "tpyo", "typo")
    if event in ("rename", "move"):
        file = file.rename(file.with_name("Mine.md") if event == "rename" else laptop.put("sea/x.md", ""))
    elif event == "delete":
        file.unlink()
    elif event == "delete question":
        laptop.chats.update(chat.id, lambda now: delete_branch(now, answer.parent))
    if noticed:
        laptop.chats.refresh()
    saved = laptop.chats.save_answer(chat, answer)
    assert path(saved) == ["Q", "A with a tpyo" if event == "delete" else "A with a typo", "Q2", "A2"]
    laptop.restart()
    assert laptop.files() == [file] and laptop.chats.load(chat.id) == saved
    assert not laptop.chats.dropped(chat.id)


def test_an_answer_follows_its_chat_into_the_trash(laptop, asked):
    chat, answer, _ = asked
    item = laptop.chats.delete(chat.id)
    laptop.chats.save_answer(chat, answer)
    assert not laptop.files() and Trash(laptop.vault).items() == [item]
    laptop.chats.restore(item)
    assert path(laptop.chats.load(chat.id))[-1] == "A2"


def test_a_save_waits_out_an_editor_that_has_emptied_the_file(laptop, asked, monkeypatch):
    chat, answer, _ = asked
    file = laptop.file(chat)
    content = file.read_bytes().replace(b"tpyo", b"typo")
    file.write_bytes(b"")
    monkeypatch.setattr("wikichat.store.chat_access.PATIENCE_SECONDS", 30)
    monkeypatch.setattr("time.sleep", lambda seconds: file.write_bytes(content))
    assert path(laptop.chats.save_answer(chat, answer)) == ["Q", "A with a typo", "Q2", "A2"]


@pytest.mark.parametrize("event", ["emptied", "evicted"])
def test_an_unavailable_file_is_never_overwritten_and_the_answer_waits_for_it(laptop, asked, event):
    chat, answer, stale = asked
    file = laptop.file(chat)
    file.write_bytes(b"")
    if event == "evicted":
        file.rename(file.with_name(f".{file.name}.icloud"))
    laptop.chats.refresh()
    assert len(laptop.chats.entries()) == len(laptop.chats.problems()) == 1
    with pytest.raises(WikichatError, match="not available"):
        laptop.chats.save_answer(chat, answer)
    laptop.restart()
    assert not any(other.read_bytes() for other in laptop.files()) and laptop.checkpoints.stranded() == 1
    file.write_bytes(stale)
    laptop.restart()
    assert laptop.chats.load(chat.id).path[2:] == [chat.path[-1], answer] and not laptop.chats.problems()


def test_an_edit_that_lands_during_our_save_is_not_overwritten(laptop):
    chat = laptop.start("Q with a tpyo")

    def change(now):
        if "tpyo" in now.path[0].text:
            laptop.edit(chat, "tpyo", "longer typo")
        return said(now, "A")

    assert path(laptop.chats.update(chat.id, change)) == ["Q with a longer typo", "A"]


def test_an_edit_that_keeps_the_size_and_the_time_is_not_overwritten(laptop):
    chat = laptop.start("tpyo")
    status = laptop.file(chat).stat()
    laptop.edit(chat, "tpyo", "typo")
    os.utime(laptop.files()[0], ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path(laptop.say(chat, "A")) == ["typo", "A"] and laptop.chats.search("typo")


def test_hand_edits_one_after_another_are_simply_accepted(laptop):
    chat = laptop.start("First", "A")
    for old, new in (("First", "Second"), ("Second", "Third"), ("## assistant", "# assistant")):
        laptop.edit(chat, old, new)
        assert len(laptop.chats.refresh().changed) == 1 and not laptop.chats.notices()
    assert len(texts(laptop.say(chat, "On"))) == 2 and not laptop.chats.notices()


def test_an_answer_that_was_edited_while_it_was_continued_is_kept_both_ways(laptop):
    chat = laptop.start("Q", "Half")
    laptop.edit(chat, "Half", "Mine")
    saved = laptop.chats.save_answer(chat, chat.path[1]._replace(text="Half and the rest"))
    assert branches(saved) == [["Q", "Half and the rest"], ["Q", "Mine"]]


@pytest.mark.parametrize("bulk", [False, True])
@pytest.mark.parametrize(
    "how", ["edit", "edit then send", "delete branch", "trash", "delete file", "discard", "rename"]
)
def test_removed_text_is_gone_from_the_device(laptop, how, bulk, monkeypatch):
    monkeypatch.setattr(chat_indexing, "ERASING_COST", 10**6 if bulk else 0)
    laptop.start("Another chat")
    chat = laptop.start("Q")
    stale = laptop.file(chat).read_bytes()
    if how == "rename":
        laptop.chats.update(chat.id, lambda now: replace(now, title=SECRET))
    else:
        chat = laptop.say(chat, f"My [[{SECRET}]] é", "Q2")
    assert laptop.remembers(SECRET)
    match how:
        case "edit" | "edit then send":
            laptop.edit(chat, SECRET, "nothing")
            laptop.say(chat, *["More"] * (how != "edit"))
        case "delete branch":
            laptop.chats.update(chat.id, lambda now: delete_branch(now, now.path[1].id))
        case "trash":
            laptop.chats.delete(chat.id)
        case "delete file":
            laptop.file(chat).unlink()
        case "discard":
            laptop.file(chat).write_bytes(stale)
            laptop.chats.discard_dropped(chat.id)
        case "rename":
            laptop.chats.update(chat.id, lambda now: replace(now, title="Plain"))
    laptop.chats.refresh()
    assert not laptop.remembers(SECRET[1:]) and not laptop.chats.notices()


def test_a_copy_that_the_user_made_is_a_chat_of_its_own(laptop):
    chat = laptop.start("Q")
    original = laptop.file(chat)
    shutil.copy(original, original.with_stem(original.stem + " 1"))
    shutil.copy(original, original.with_stem(original.stem + " 2"))
    shutil.copy(original, laptop.put(f"archive/{original.name}", ""))
    laptop.chats.refresh()
    copies = [laptop.chats.load(entry.id) for entry in laptop.chats.entries() if entry.id != chat.id]
    assert len(copies) == 3 and laptop.file(chat) == original
    laptop.say(copies[0], "Only in the copy")
    assert f'id: "{copies[0].id}"' in laptop.file(copies[0]).read_text()
    shutil.rmtree(laptop.vault.device)
    laptop.restart()
    assert laptop.file(chat) == original and texts(laptop.chats.load(chat.id)) == ["Q"]


def test_a_move_that_arrives_as_a_copy_and_then_a_deletion_keeps_the_id(laptop):
    chat = laptop.start("Q")
    original = laptop.file(chat)
    moved = laptop.put("archive/new.md", original.read_bytes())
    laptop.chats.refresh()
    original.unlink()
    assert laptop.chats.refresh().removed == (laptop.vault.relative(original),)
    assert laptop.file(chat) == moved and len(laptop.chats.entries()) == 1


def test_a_chat_with_no_id_keeps_the_one_it_was_given(laptop):
    file = laptop.put("inbox/cre\u0300me.md", "## user [10:00]\nQ\n")
    laptop.chats.refresh()
    chat = laptop.say(laptop.chats.load(laptop.chats.entries()[0].id), "A")
    file.rename(file.with_name("other.md"))
    assert node_with(laptop.chats.load(chat.id), "A")


@pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and raw names")
def test_odd_files_are_reported_and_stop_nothing(laptop):
    chat = laptop.start("Q")
    inbox = laptop.file(chat).parent
    (inbox / "loop").symlink_to(laptop.vault.chats)
    (inbox / "self.md").symlink_to(inbox / "self.md")
    os.mkfifo(inbox / "pipe.md")
    laptop.put("inbox/empty.md", "")
    laptop.put("inbox/broken.md", "---\ntitle: a: b\n---\n## user [10:00]\nStill readable\n")
    laptop.chats.refresh()
    assert [problem.path[12:] for problem in laptop.chats.problems()] == ["broken.md", "empty.md", "pipe.md"]
    assert laptop.chats.refresh() == Refreshed() and len(laptop.chats.entries()) == 2
    with pytest.raises(WikichatError, match="read-only"):
        laptop.say(laptop.chats.load(laptop.chats.search("readable")[0].chat), "A")


@pytest.mark.parametrize("like_a_phone", [False, True])
def test_the_watcher_sees_each_kind_of_change_within_two_looks(laptop, monkeypatch, like_a_phone):
    if like_a_phone:
        monkeypatch.setitem(sys.modules, "watchfiles", None)
    else:
        pytest.importorskip("watchfiles")
    for number in range(RECENT_FILES + 20):
        oldest = laptop.root / f"note {number}.md"
        oldest.write_text("Words")
        os.utime(oldest, (1000 - number, 1000 - number))
    file, watcher = laptop.file(laptop.start("Q")), Watcher(laptop.vault)

    def seen():
        time.sleep(0 if like_a_phone else 0.2)  # The system's notices take a moment.
        return Changed(*map(any, zip(watcher.look(), watcher.look(), strict=True)))

    assert (seen(), seen()) == (Changed(True, True), Changed(False, False))
    oldest.write_text("Edited in place")
    assert seen() == Changed(chats=False, pages=True)
    file = file.rename(laptop.put("new folder/x.md", ""))
    assert seen() == Changed(chats=True, pages=False)
    for folder in (file.parent, laptop.root):  # Clocks tick coarsely, and a test is quicker than a person.
        os.utime(folder, (1, 1))
    seen()
    file.unlink()
    (laptop.root / "picture.png").touch()
    assert (seen(), seen()) == (Changed(True, True), Changed(False, False))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems also send a notice for the folder")
def test_the_apps_own_saves_cost_no_rescan(laptop):
    pytest.importorskip("watchfiles")
    chat = laptop.start("Q")
    watcher = Watcher(laptop.vault, laptop.chats.is_own_write)
    watcher.look()
    laptop.say(chat, "A")
    time.sleep(0.3)
    assert watcher.look() == Changed(chats=False, pages=False)
    laptop.edit(chat, "\nQ\n", "\nEdited\n")
    assert watcher.look().chats
