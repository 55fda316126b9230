import errno
import json
import os
import subprocess
import sys
import time

import pytest

from scripts.proofs import kill_writer, simultaneous_sends
from tests.chats.devices import path
from wikichat.model.errors import WikichatError
from wikichat.model.tree import new_message
from wikichat.store import files
from wikichat.store.checkpoints import Checkpoints

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and resource limits")


@posix_only
def test_a_killed_writer_loses_nothing():
    proof = [sys.executable, "-m", kill_writer.__name__, "--kills", "15"]
    result = subprocess.run(
        proof, cwd=os.path.dirname(kill_writer.__file__) + "/../..", capture_output=True, text=True
    )
    assert result.returncode == 0 and "'kills': 15" in result.stdout, result.stderr


def test_simultaneous_sends_from_two_processes_all_arrive():
    assert simultaneous_sends.prove(10) == {"pairs": 10, "messages": 40}


def test_an_answer_is_recovered_only_once_its_writer_is_gone(laptop):
    chat = laptop.start("Q")
    answer = new_message(chat.path[0].id, "assistant", "As far as")
    laptop.checkpoints.save(chat.id, answer)
    assert Checkpoints(laptop.vault).recover(laptop.chats) == laptop.checkpoints.recover(laptop.chats) == []
    laptop.checkpoints._held.pop(answer.id).close()  # What the system does for a dead process.
    assert [Checkpoints(laptop.vault).recover(laptop.chats) for _ in range(2)] == [[chat.id], []]
    assert laptop.chats.load(chat.id).path[1] == answer._replace(status="interrupted")
    assert not any((laptop.vault.device / "checkpoints").iterdir())


def test_a_checkpoint_that_outlives_its_saved_answer_changes_nothing(laptop):
    chat = laptop.start("Q")
    answer = new_message(chat.path[0].id, "assistant", "As far as")
    laptop.checkpoints.save(chat.id, answer)
    saved = laptop.chats.save_answer(chat, answer._replace(text="As far as the end"))
    laptop.checkpoints._held.pop(answer.id).close()
    laptop.restart()
    assert laptop.chats.load(chat.id) == saved


@posix_only
def test_a_write_that_the_system_cuts_short_keeps_the_file_and_the_answer(laptop):
    import resource

    chat = laptop.start("Q", "Long. " * 100_000, title="Tides")
    before, limits = laptop.file(chat).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(WikichatError, match="Could not save “Tides”"):
            laptop.chats.save_answer(chat, new_message(chat.path[0].id, "assistant", "Kept"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in laptop.file(chat).parent.iterdir()] == [before]
    laptop.restart()
    assert path(laptop.chats.load(chat.id)) == ["Q", "Kept"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only"), (errno.EACCES, "read-only")],
)
def test_a_refused_save_names_its_cause(laptop, monkeypatch, code, cause):
    chat = laptop.start("Q")

    def refuse(descriptor):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(files, "_flush", refuse)
    with pytest.raises(WikichatError, match=cause):
        laptop.say(chat, "A")
    assert path(laptop.chats.load(chat.id)) == ["Q"] and not laptop.chats.dropped(chat.id)


def test_a_rename_is_tried_again_while_another_program_holds_the_file(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, os.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(files, "SHARING_WAITS", (0, 0))
    monkeypatch.setattr(os, "replace", as_on_windows)
    files.write_atomically(tmp_path / "new" / "file", b"whole")
    assert [file.read_bytes() for file in (tmp_path / "new").iterdir()] == [b"whole"]


@posix_only
def test_a_real_command_killed_while_streaming_comes_back_interrupted(laptop, scripted, home):
    script = scripted.reply(["As far ", "as this ", "and no further"], hold_after=2)
    command = [sys.executable, "-m", "wikichat", "--vault", laptop.root]
    with subprocess.Popen([*command, "ask", "Why?"], stdout=subprocess.DEVNULL) as asking:
        try:
            deadline = time.monotonic() + 60
            while not any(b"as this" in file.read_bytes() for file in home.glob("*/*/checkpoints/*.jsonl")):
                assert asking.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            asking.kill()
    script.release()
    [entry] = json.loads(subprocess.check_output([*command, "list", "--json"]))
    question, answer = laptop.chats.load(entry["id"]).path
    assert (question.text, answer.text.strip(), answer.status) == ("Why?", "As far as this", "interrupted")
    assert len(scripted.chats) == 1
