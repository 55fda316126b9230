import shutil
from dataclasses import replace

import pytest

from tests.chats.devices import branches, chat_of, git, path, texts
from wikichat.store.trash import Trash

LEFT, RIGHT = "Left one.\n\nCommon line.\n\nLeft two.", "Right one.\n\nCommon line.\n\nRight two."
BOTH = [["Q", "A", "Laptop asks", LEFT], ["Q", "A", "Phone asks", RIGHT]]


@pytest.fixture
def chat(laptop, phone):
    chat = laptop.start("Q", "A")
    phone.receive(laptop)
    return chat


def diverge(chat, laptop, phone):
    laptop.say(chat, "Laptop asks", LEFT)
    phone.say(chat, "Phone asks", RIGHT)


@pytest.mark.parametrize(
    "suffix",
    [
        ".sync-conflict-20260102-153000-ABCDEFG",
        " (Laptop's conflicted copy 2026-01-02)",
        " (Laptop's conflicted copy 2026-01-02 (1))",
        " (Conflicted copy Laptop 202601021530)",
        " (In Konflikt stehende Kopie von Laptop 2026-01-02)",
        " 2",
    ],
)
@pytest.mark.parametrize("copy_first", [False, True])
def test_a_conflict_copy_becomes_a_branch(laptop, phone, chat, suffix, copy_first):
    diverge(chat, laptop, phone)
    file = laptop.file(chat)
    file.rename(file.with_stem(file.stem + suffix))
    if copy_first:
        laptop.chats.refresh()
    shutil.copy(phone.file(chat), file)
    assert laptop.vault.relative(file) in laptop.chats.refresh().changed
    assert laptop.files() == [file] and branches(laptop.chats.load(chat.id)) == BOTH
    [notice], [item] = laptop.chats.notices(), Trash(laptop.vault).items()
    assert "two devices" in notice.message and suffix in item.name and len(laptop.chats.entries()) == 1
    laptop.chats.dismiss(chat.id)
    assert not laptop.chats.notices()


def test_both_devices_merge_to_the_same_bytes_and_then_stop_writing(laptop, phone, chat):
    diverge(chat, laptop, phone)
    winner, loser, name = (
        laptop.file(chat).read_bytes(),
        phone.file(chat).read_bytes(),
        laptop.file(chat).stem,
    )
    for device in (laptop, phone):
        device.put(f"inbox/{name}.md", winner)
        device.put(f"inbox/{name}.sync-conflict-20260102-153000-A.md", loser)
        device.chats.refresh()
    assert laptop.file(chat).read_bytes() == phone.file(chat).read_bytes()
    before = laptop.file(chat).stat()
    laptop.put(f"inbox/{name}.sync-conflict-20260102-153001-A.md", loser)
    laptop.chats.refresh()
    assert [file.stat().st_mtime_ns for file in laptop.files()] == [before.st_mtime_ns]


def test_a_conflict_copy_of_another_chat_is_not_merged(laptop, phone):
    chat = laptop.start("Mine")
    laptop.put(f"inbox/{laptop.file(chat).stem} 2.md", phone.file(phone.start("Theirs")).read_bytes())
    laptop.chats.refresh()
    assert len(laptop.chats.entries()) == 2 and not laptop.chats.notices()


def test_a_chat_archived_on_one_device_and_continued_on_the_other_stays_one_chat(laptop, phone, chat):
    laptop.chats.move(chat.id, "archive")
    phone.say(chat, "Phone asks")
    laptop.receive(phone)
    [entry] = laptop.chats.entries()
    assert entry.folder == "archive" and path(laptop.chats.load(chat.id)) == ["Q", "A", "Phone asks"]


def test_when_the_last_writer_wins_the_other_device_offers_its_messages_back(laptop, phone, chat):
    diverge(chat, laptop, phone)
    laptop.receive(phone)
    laptop.say(chat, "The offer outlasts this")
    (laptop.vault.device / "chats.sqlite").unlink()
    laptop.restart()
    assert laptop.chats.notice(chat.id).dropped == 2
    assert [node.text for node in laptop.chats.dropped(chat.id)] == ["Laptop asks", LEFT]
    assert branches(laptop.chats.restore_dropped(chat.id)) == [BOTH[0], [*BOTH[1], "The offer outlasts this"]]
    phone.receive(laptop)
    assert not laptop.chats.notices() and not phone.chats.notices()


@pytest.mark.parametrize("rescanned", [True, False])
@pytest.mark.parametrize(
    ("typed", "offered", "restored"),
    [
        ("\nA, corrected\n", "A, corrected", [["Q", "A, corrected", "Phone asks"]]),
        ("\nA\n\n## user [09:00]\nTyped\n", "Typed", [["Q", "A", "Phone asks"], ["Q", "A", "Typed"]]),
    ],
)
def test_a_hand_edit_that_sync_overwrites_is_offered_back(
    laptop, phone, chat, typed, offered, restored, rescanned
):
    laptop.edit(chat, "\nA\n", typed)
    laptop.restart()
    phone.say(chat, "Phone asks")
    laptop.file(chat).write_bytes(phone.file(chat).read_bytes())
    if rescanned:
        laptop.chats.refresh()
    else:
        laptop.chats.update(chat.id, lambda now: replace(now, pinned=True))
    assert laptop.chats.notice(chat.id).dropped == 1
    assert [node.text for node in laptop.chats.dropped(chat.id)] == [offered]
    assert branches(laptop.chats.restore_dropped(chat.id)) == restored
    assert not laptop.chats.notices()


@pytest.mark.parametrize("then_send", [True, False])
@pytest.mark.parametrize("instead", ["", " second thoughts"])
def test_a_hand_edit_that_is_taken_back_is_forgotten(laptop, chat, instead, then_send):
    laptop.edit(chat, "\nA\n", "\nA xylophone\n")
    laptop.chats.refresh()
    assert laptop.remembers("xylophone")
    laptop.edit(chat, " xylophone", instead)
    laptop.say(chat, *["More"] * then_send)
    laptop.chats.refresh()
    assert not laptop.remembers("xylophone") and not laptop.chats.notices()


def test_a_hand_edit_that_reached_the_other_device_is_not_offered(laptop, phone, chat):
    laptop.edit(chat, "\nA\n", "\nA, corrected\n")
    laptop.chats.refresh()
    phone.receive(laptop)
    phone.say(chat, "Phone asks")
    laptop.receive(phone)
    assert not laptop.chats.notices() and not phone.chats.notices()


def test_discarded_messages_are_not_offered_again(laptop, phone, chat):
    diverge(chat, laptop, phone)
    laptop.receive(phone)
    laptop.chats.discard_dropped(chat.id)
    laptop.say(chat, "On")
    laptop.restart()
    assert not laptop.chats.notices() and not laptop.chats.dropped(chat.id)


def test_a_chat_overwritten_by_another_of_the_same_name_is_offered_back(laptop, phone):
    laptop.file(laptop.start("Mine")).write_bytes(phone.file(theirs := phone.start("Theirs")).read_bytes())
    laptop.chats.refresh()
    assert texts(laptop.chats.restore_dropped(theirs.id)) == ["Mine", "Theirs"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@pytest.mark.parametrize("style", ["merge", "diff3", "union", "crlf", "rebase"])
def test_a_real_git_merge_gives_one_chat_with_two_branches(laptop, phone, tmp_path, style):
    chat = laptop.chats.create(chat_of("Q", "A"))
    (laptop.root / ".gitattributes").write_text("*.md merge=union\n" * (style == "union"))
    git(laptop.root, "init", "-b", "main")
    git(laptop.root, "add", ".")
    git(laptop.root, "commit", "-m", "Start")
    git(phone.root, "clone", "-c", f"core.autocrlf={style == 'crlf'}", laptop.root, ".")
    diverge(chat, laptop, phone)
    laptop.chats.update(chat.id, lambda now: replace(now, title="Renamed"))
    for device in (laptop, phone):
        git(device.root, "commit", "-am", "Continue")
    markers = "diff3" if style == "diff3" else "merge"
    git(
        phone.root,
        "-c",
        f"merge.conflictStyle={markers}",
        "pull",
        f"--rebase={style == 'rebase'}",
        check=False,
    )
    assert (b"<<<<<<<" in phone.files()[0].read_bytes()) == (style != "union")

    phone.chats.refresh()
    merged = phone.chats.load(chat.id)
    assert "two devices" in phone.chats.notice(chat.id).message and not phone.chats.problems()
    assert merged.title == "Renamed"
    assert BOTH[1] in branches(merged) if style == "union" else branches(merged) == BOTH
    phone.chats.dismiss(chat.id)
    assert b"<<<<<<<" not in phone.file(chat).read_bytes() and not phone.chats.notices()
    # A union can run two answers together. Then the device that wrote each still has it whole.
    laptop.receive(phone)
    assert style == "union" or not laptop.chats.notices()
    assert all(branch in branches(laptop.chats.restore_dropped(chat.id)) for branch in BOTH)


def test_refreshing_one_chat_merges_its_copy_and_reads_no_other_chat(laptop, phone, chat):
    diverge(chat, laptop, phone)
    file = laptop.file(chat)
    shutil.copy(phone.file(chat), file.with_stem(f"{file.stem}.sync-conflict-20260102-153000-ABCDEFG"))
    file.with_name("other.md").write_text("## user [10:00:00]\nAnother chat\n")
    laptop.chats.refresh_chat(chat.id)
    assert branches(laptop.chats.load(chat.id)) == BOTH
    assert [entry.id for entry in laptop.chats.entries()] == [chat.id]


def test_the_first_save_after_a_restart_also_copies_what_arrived_from_elsewhere(laptop, phone, chat):
    before = laptop.file(chat).read_bytes()
    phone.say(chat, "Phone asks")
    laptop.receive(phone)
    laptop.restart()
    laptop.say(chat, "Laptop answers")
    laptop.file(chat).write_bytes(before)
    assert [node.text for node in laptop.chats.dropped(chat.id)] == ["Phone asks", "Laptop answers"]
