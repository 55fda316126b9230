import shutil
import threading
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.chats.devices import Device, chat_of, path, texts
from wikichat.formats.chat_reader import read_chat
from wikichat.model import clock
from wikichat.model.errors import CancelledError, NotFoundError, WikichatError
from wikichat.model.progress import Refreshed
from wikichat.store import chat_files, chat_intake
from wikichat.store.chats import ChatStore
from wikichat.store.trash import Trash


def titles(device, **filters):
    return [entry.title for entry in device.chats.entries(**filters)]


def test_a_chat_is_found_again_by_a_device_with_no_index(laptop, phone):
    chat = laptop.say(laptop.start("Q"), "A")
    shutil.copytree(laptop.vault.chats, phone.vault.chats)
    assert phone.chats.load(chat.id) == chat
    with pytest.raises(NotFoundError):
        phone.chats.load("../nothing")


def test_names_are_distinct_and_portable(laptop):
    chats = [
        chat_of("Q", title=title) for title in ["Same"] * 12 + ["潮" * 300, "What: A/B?", "..", "a\nb\ud800"]
    ]
    laptop.chats.create_many(chats)
    names = [file.name for file in laptop.files()]
    assert len({name.casefold() for name in names}) == len(chats) == len(titles(laptop))
    assert all(len(name.encode()) < 100 and not set(name) & set(":/?\n") for name in names)
    with pytest.raises(WikichatError, match="already"):
        laptop.chats.create(chats[0])


def test_the_list_is_pinned_first_then_newest_and_a_rename_moves_nothing(laptop):
    old, _, _ = chats = [
        replace(chat_of("Q", title=f"Day {n}"), updated=f"2026-01-0{n}T00:00:00Z") for n in (1, 2, 3)
    ]
    laptop.chats.create_many(chats)
    before = laptop.file(old)
    laptop.chats.update(old.id, lambda chat: replace(chat, title="Renamed"))
    assert titles(laptop) == ["Day 3", "Day 2", "Renamed"] and laptop.file(old) == before
    laptop.chats.update(old.id, lambda chat: replace(chat, pinned=True))
    assert titles(laptop, folder="inbox", limit=2) == ["Renamed", "Day 3"]
    assert titles(laptop, pinned_only=True) == ["Renamed"]


@pytest.mark.parametrize("name", ["spec-example", "llm-wiki-sample"])
def test_other_tools_chats_open_untouched_and_can_be_continued(outside_data, tmp_path, name):
    shutil.copytree(outside_data(f"vaults/{name}"), tmp_path / "device" / "vault")
    before = {file: file.read_bytes() for file in (tmp_path / "device").rglob("*.md")}
    device = Device(tmp_path / "device")
    chats = [device.chats.load(entry.id) for entry in device.chats.entries()]
    assert chats and not device.chats.problems() and not device.chats.notices()
    assert all(file.read_bytes() == data for file, data in before.items())
    for chat in chats:
        device.say(chat, "More")
    device.restart()
    assert all(path(device.chats.load(chat.id)) == [*path(chat), "More"] for chat in chats)


def test_no_change_means_no_write_and_no_new_read(laptop):
    chat = laptop.start("Q")
    inode = laptop.file(chat).stat().st_ino
    assert laptop.chats.update(chat.id, lambda same: same) is laptop.chats.load(chat.id)
    assert laptop.file(chat).stat().st_ino == inode and laptop.chats.refresh() == Refreshed()


def test_moving_never_overwrites_and_the_directory_is_the_truth(laptop):
    chat = laptop.start("Q")
    rival = laptop.put(f"Deep Dives/{laptop.file(chat).name.upper()}", "---\nfolder: inbox\n---\nTheirs")
    laptop.put("a/b/nested.md", "Note")
    assert laptop.chats.move(chat.id, " deep dives").folder == "Deep Dives"
    assert rival.read_text().endswith("Theirs") and "folder: Deep Dives\n" in laptop.file(chat).read_text()
    assert laptop.chats.move(chat.id, "a/b").updated == chat.updated
    laptop.chats.refresh()
    assert laptop.chats.folder_counts() == {"a/b": 2, "Deep Dives": 1}
    assert laptop.chats.folders() == ["inbox", "a", "a/b", "Deep Dives"]


@pytest.mark.parametrize(
    "folder", ["../x", "..", "x/y", "x\\y", "/tmp", "", ".hidden", "nul", "a:b", "x" * 300]
)
def test_bad_folder_names_are_refused(laptop, folder):
    chat = laptop.start("Q")
    with pytest.raises(WikichatError):
        laptop.chats.move(chat.id, folder)
    assert laptop.chats.folders() == ["inbox"] and laptop.file(chat).parent.name == "inbox"


def test_the_trash_restores_without_overwriting(laptop):
    chat = laptop.start("Q")
    file = laptop.file(chat)
    item = laptop.chats.delete(chat.id)
    assert (laptop.root / ".llm-wiki/trash/chats" / file.name).exists() and not titles(laptop)
    assert Trash(laptop.vault).items() == [item]
    file.write_text("A newcomer")
    laptop.chats.restore(item)
    assert laptop.chats.load(chat.id) == chat and file.read_text() == "A newcomer"
    assert not list(laptop.vault.trash.rglob("*.*"))
    with pytest.raises(NotFoundError):
        laptop.chats.restore(item)


def test_the_trash_keeps_things_for_30_days_from_deletion_and_leaves_other_tools_files(laptop, monkeypatch):
    trash, today = Trash(laptop.vault), clock.now()
    laptop.chats.delete(laptop.start("Q").id)
    (theirs := laptop.vault.trash / "chats" / "theirs.md").write_text("Not ours")
    (page := laptop.root / "Page.md").write_text("Words")
    monkeypatch.setattr(clock, "now", lambda: today + timedelta(days=29))
    later = trash.put(page)
    trash.purge()
    assert [item.kind for item in trash.items()] == ["wiki", "chats"]
    monkeypatch.setattr(clock, "now", lambda: today + timedelta(days=31))
    trash.purge()
    assert trash.items() == [later]
    trash.empty()
    assert list(laptop.vault.trash.rglob("*.*")) == [theirs]


def delete(file):
    shutil.rmtree(file.parent)


def overwrite(file):
    file.write_bytes(b"Not a database" * 999)


def zero_the_middle(file):
    data = file.read_bytes()
    file.write_bytes(data[:4096] + bytes(len(data) - 4096))


def truncate(file):
    file.write_bytes(b"")


@pytest.mark.parametrize("in_use", [False, True])
@pytest.mark.parametrize("harm", [delete, overwrite, zero_the_middle, truncate])
def test_a_damaged_index_is_rebuilt(laptop, harm, in_use):
    chat = laptop.start("Barnacles")
    laptop.restart()
    if not in_use:
        laptop.chats.close()
    harm(laptop.vault.device / "chats.sqlite")
    if not in_use:
        laptop.restart()
    laptop.say(chat, "Limpets")
    laptop.chats.check_index()
    assert [len(laptop.chats.search(word)) for word in ("barnacles", "limpets")] == [1, 1]
    assert titles(laptop) == ["Tides"] and laptop.chats.check_index()


def test_the_first_index_is_usable_meanwhile_and_resumes_after_a_cancel(laptop, phone, monkeypatch):
    monkeypatch.setattr(chat_intake, "FIRST_BATCH_BYTES", 1)
    monkeypatch.setattr(chat_intake, "BATCH_BYTES", 1)
    chats = [replace(chat_of("Q", title=f"Day {n}"), created=f"2026-01-0{n}T00:00:00Z") for n in range(1, 6)]
    laptop.chats.create_many(chats)
    shutil.copytree(laptop.vault.chats, phone.vault.chats)

    def use_then_cancel(done, total):
        assert (done, total, titles(phone)) == (1, 5, ["Day 5"])
        assert path(phone.say(chats[0], "A")) == ["Q", "A"] and len(titles(phone)) == 2
        raise CancelledError

    with pytest.raises(CancelledError):
        phone.chats.refresh(use_then_cancel)
    assert len(phone.chats.refresh().changed) == 4 and len(titles(phone)) == 5


def test_what_another_process_saved_is_reported_once(laptop):
    chat = laptop.start("Q")
    laptop.chats.refresh()
    other = ChatStore(laptop.vault)
    other.update(chat.id, lambda now: replace(now, title="Renamed"))
    assert laptop.chats.refresh() == Refreshed((laptop.chats.path_of(chat.id),))
    assert laptop.chats.refresh() == Refreshed() and laptop.chats.load(chat.id).title == "Renamed"


def test_threads_that_save_and_rescan_at_once_lose_nothing(laptop, no_flushing):
    chat = laptop.start("Q")

    def work(name):
        for number in range(10):
            laptop.say(chat, f"{name}{number}")
            laptop.chats.refresh()

    threads = [threading.Thread(target=work, args=(name,)) for name in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(texts(laptop.chats.load(chat.id))) == 31 and not laptop.chats.notices()


def test_a_chat_past_the_size_limit_is_reported_and_never_grown_past_it(laptop, monkeypatch):
    chat = laptop.start("Q")
    monkeypatch.setattr(chat_files, "MAX_CHAT_BYTES", 1000)
    with pytest.raises(WikichatError, match="size limit"):
        laptop.say(chat, "long " * 300)
    laptop.put("inbox/big.md", "x" * 1001)
    laptop.chats.refresh()
    assert ["larger than" in problem.message for problem in laptop.chats.problems()] == [True]
    assert path(laptop.chats.load(chat.id)) == ["Q"]


def test_the_models_server_has_a_key_of_its_own(laptop):
    chat = laptop.start("Q", "A")
    file = laptop.vault.root / laptop.chats.path_of(chat.id)
    for model in ("big @ example.org", "small @ [::1]:8080", "quotes"):
        laptop.chats.update(chat.id, lambda now, model=model: replace(now, model=model))
        assert read_chat(file.read_bytes()).chat.model == model
        assert f"\nmodel: {model.split()[0]}\n" in file.read_text("utf-8")
    assert "model_server" not in file.read_text("utf-8")
