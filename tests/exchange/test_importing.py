"""Importing into a vault, once and again."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from scripts.proofs.fuzz_importers import SAMPLES, fuzz_once
from tests.chats.devices import branches
from tests.exchange.samples import EXPORTS, conversation, simple, transcript, tree
from wikichat.cli.main import main
from wikichat.model.editing import add_message, delete_branch
from wikichat.model.errors import CancelledError
from wikichat.model.tree import new_message
from wikichat.workspace import Workspace

START = ("Why?", None), ("Because.", "Why?")
LATER = conversation("one", *START, ("And?", "Because."), ("So on.", "And?"), current="So on.")
KILLED_IMPORT = """
import os, pathlib, sys
from wikichat.services import importing
from wikichat.workspace import Workspace

importing.BATCH_CHATS = 3
root, export = map(pathlib.Path, sys.argv[1:])
Workspace(root).importer.run(export, lambda *_: any(root.glob("chats/chatgpt/*.md")) and os._exit(9))
"""


@pytest.fixture
def workspace(vault):
    return Workspace(vault.root)


@pytest.fixture
def imported(workspace, save):
    """The id of a chat that has been imported."""
    workspace.importer.run(save([simple("one")]))
    return workspace.chats.entries()[0].id


def counts(report):
    return report.added, report.updated, report.unchanged, len(report.skipped)


def files(workspace):
    paths = (path for path in workspace.vault.root.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_a_survey_writes_nothing_and_the_same_export_changes_no_byte(workspace, tmp_path):
    assert counts(workspace.importer.survey(EXPORTS)) == (4, 0, 0, 1)
    assert not files(workspace)
    assert counts(workspace.importer.run(EXPORTS)) == (4, 0, 0, 1)
    assert {entry.folder for entry in workspace.chats.entries()} == {"chatgpt", "claude", "open-webui"}
    assert workspace.chats.search("Dust"), "other branches can be searched"
    before = files(workspace)
    for device in (workspace, Workspace(workspace.vault.root, tmp_path / "another device")):
        assert counts(device.importer.run(EXPORTS)) == (0, 0, 4, 1)
    assert files(workspace) == before


def test_a_later_export_goes_on_where_the_chat_ended(workspace, imported, save):
    assert counts(workspace.importer.run(save([LATER, simple("two")]))) == (1, 1, 0, 0)
    assert transcript(workspace.chats.load(imported)) == ["Why?", "Because.", "And?", "So on."]
    assert counts(workspace.importer.run(save([simple("one")]))) == (0, 0, 1, 0)


def test_a_chat_that_was_renamed_moved_and_continued_here_gains_a_branch(workspace, imported, save):
    def continue_here(chat):
        return add_message(
            replace(chat, title="Mine"), new_message(chat.thread.current_node, "user", "Here?")
        )

    workspace.chats.update(imported, continue_here)
    workspace.chats.move(imported, "projects")
    assert counts(workspace.importer.run(save([LATER]))) == (0, 1, 0, 0)
    chat = workspace.chats.load(imported)
    assert (chat.title, chat.folder, transcript(chat)) == ("Mine", "projects", ["Why?", "Because.", "Here?"])
    assert {("And?", "Because."), ("So on.", "And?")} < set(tree(chat))


def test_a_deleted_branch_stays_deleted_and_what_is_new_below_it_is_kept(workspace, imported, save):
    workspace.chats.update(imported, lambda chat: delete_branch(chat, chat.path[-1].id))
    assert counts(workspace.importer.run(save([simple("one")]))) == (0, 0, 1, 0)
    workspace.importer.run(save([LATER]))
    assert tree(workspace.chats.load(imported)) == [("Why?", None), ("And?", "Why?"), ("So on.", "And?")]


def test_an_edit_by_hand_stays(workspace, imported, save):
    file = workspace.vault.root / workspace.chats.path_of(imported)
    file.write_bytes(file.read_bytes().replace(b"\nBecause.", b"\nBecause"))
    assert counts(workspace.importer.run(save([simple("one")]))) == (0, 0, 1, 0)


def test_a_chat_that_lost_its_tree_block_is_not_doubled(workspace, imported, save):
    file = workspace.vault.root / workspace.chats.path_of(imported)
    file.write_bytes(file.read_bytes().partition(b"<!--")[0])
    workspace.importer.run(save([LATER]))
    assert branches(workspace.chats.load(imported)) == [["Why?", "Because.", "And?", "So on."]]


@pytest.mark.parametrize(
    ("text", "answers"), [("Because. It is so.", ["Because. It is so."]), ("No.", ["Because.", "No."])]
)
def test_an_answer_that_changed_there_grows_or_gets_a_sibling(workspace, imported, save, text, answers):
    changed = simple("one")
    changed["mapping"]["Because."]["message"]["content"]["parts"] = [text]
    assert counts(workspace.importer.run(save([changed]))) == (0, 1, 0, 0)
    assert counts(workspace.importer.run(save([changed]))) == (0, 0, 1, 0)
    assert [text for text, parent in tree(workspace.chats.load(imported)) if parent] == answers


def test_a_deleted_chat_stays_deleted_even_after_the_trash_is_emptied(workspace, imported, save):
    workspace.chats.delete(imported)
    workspace.trash.empty()
    assert counts(workspace.importer.run(save([LATER]))) == (0, 0, 0, 1)
    assert workspace.chats.entries() == []
    assert counts(workspace.importer.run(save([LATER]), bring_back=True)) == (1, 0, 0, 0)


def test_a_conversation_that_an_export_has_twice_is_one_chat(workspace, save):
    assert counts(workspace.importer.run(save([simple("one"), LATER]))) == (1, 0, 0, 0)
    assert [entry.message_count for entry in workspace.chats.entries()] == [4]


def test_a_cancelled_import_keeps_its_part_and_can_be_repeated(workspace, save):
    export = save([simple(str(number)) for number in range(5)])
    calls = iter(range(99))

    def cancel_at_the_third(done, total):
        if next(calls) == 2:
            raise CancelledError

    report = workspace.importer.run(export, cancel_at_the_third)
    workspace.importer.abandon()
    workspace.start()
    assert report.cancelled and report.added == len(workspace.chats.entries()) == 2
    assert counts(workspace.importer.run(export)) == (3, 0, 2, 0)


def test_the_next_start_completes_an_import_that_was_killed(workspace, save):
    export = save([simple(str(number)) for number in range(8)])
    assert subprocess.run([sys.executable, "-c", KILLED_IMPORT, workspace.vault.root, export]).returncode == 9
    assert len(files(workspace)) == 3
    workspace.start()
    assert sorted(entry.title for entry in workspace.chats.entries()) == list("01234567")


def test_the_commands(vault):
    def run(*arguments):
        return CliRunner().invoke(main, ["--vault", str(vault.root), *map(str, arguments)])

    first = run("import", EXPORTS / "chatgpt.json", "--json")
    assert json.loads(first.stdout) == {"added": 1, "updated": 0, "unchanged": 0, "skipped": 1}
    assert "Never started" in first.stderr and "hive.jpg" in first.stderr
    assert run("import", EXPORTS / "chatgpt.json").stdout.splitlines() == [
        "Found 1 chat with 5 messages from ChatGPT.",
        "0 added, 0 updated, 1 unchanged, 1 skipped.",
    ]
    chat_id = Workspace(vault.root).chats.entries()[0].id
    assert run("export", chat_id).stdout.startswith("# Winter bees\n")
    assert "<title>Winter bees</title>" in run("export", chat_id, "--format", "html").stdout
    assert len(json.loads(run("export", chat_id, "--format", "json").stdout)["nodes"]) == 5
    for failed in (run("import", vault.root / "none.zip"), run("export", chat_id, "--thread", "none")):
        assert (failed.exit_code, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)


def test_damaged_exports_are_refused_or_read_back_whole():
    samples = [json.loads(path.read_bytes()) for path in SAMPLES]
    assert {fuzz_once(seed, samples) for seed in range(60)} == {"refused", "imported", "imported in part"}
