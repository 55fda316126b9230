import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from wikichat.cli.main import main
from wikichat.store.vault import Vault


@pytest.fixture
def run(laptop, home):
    laptop.vault = Vault(laptop.root, home)
    laptop.restart()
    return lambda *arguments: CliRunner().invoke(main, ["--vault", str(laptop.root), *arguments])


def test_list_show_and_search_as_json(laptop, run):
    first = laptop.start("Why tides?", "Barnacles")
    chat = laptop.say(first, "The Moon", parent=first.path[0].id)
    question, hidden, shown = chat.nodes
    [entry] = json.loads(run("list", "--json").stdout)
    assert entry == {
        "id": chat.id,
        "title": "Tides",
        "folder": "inbox",
        "pinned": False,
        "updated": chat.updated,
        "message_count": 2,
        "path": laptop.chats.path_of(chat.id),
        "tags": [],
    }
    tree = json.loads(run("show", chat.id, "--json").stdout)
    assert tree["path"] == [question, shown] and tree["threads"][0]["current"] == shown
    expected = {
        "id": hidden,
        "parent": question,
        "role": "assistant",
        "text": "Barnacles",
        "status": "complete",
    }
    assert tree["nodes"][1].items() >= expected.items()
    [hit] = json.loads(
        run("search", "barnacle", "--folder", "inbox", "--since", "2020-01-01", "--json").stdout
    )
    assert (hit["chat"], hit["node"], hit["snippet"]) == (chat.id, hidden, "Barnacles")
    for command in (["list"], ["search", "barnacle"]):
        assert len(json.loads(run(*command, "--folder", "Inbox/", "--json").stdout)) == 1
    assert json.loads(run("search", "-barnacle*(", "--until", "2020-01-01", "--json").stdout) == []


def test_plain_output_cannot_command_the_terminal(laptop, run):
    chat = laptop.start("Kelp \x1b]0;owned\x07", title="Kelp \x1b]0;")
    for arguments in (["list"], ["show", chat.id], ["search", "kelp"]):
        output = run(*arguments).stdout
        assert "Kelp" in output and "\x1b" not in output


@pytest.mark.parametrize(
    "arguments", [["show", "nothing"], ["search", "a", "--since", "1/2/26"], ["search", "a", "--jsn"]]
)
def test_a_failure_is_one_line(run, arguments):
    result = run(*arguments)
    assert result.exit_code and not result.stdout and result.stderr.count("\n") == 1


def test_doctor_names_each_file_and_what_to_do(laptop, run):
    chat = laptop.start("Q")
    assert json.loads(run("doctor", "--json").stdout)["ok"]
    stale = laptop.file(chat).read_bytes()
    laptop.say(chat, "Dropped")
    laptop.file(chat).write_bytes(stale)
    laptop.put("inbox/empty.md", "")
    laptop.put("inbox/.far.md.icloud", "")
    (laptop.root / "Broken.md").write_text("---\na: b: c\n---\nWords")
    result = run("doctor")
    assert result.exit_code == 1 and "4 things" in result.stderr
    assert all(part in result.stdout for part in ("empty.md", "far.md", "Broken.md", f"--restore {chat.id}"))
    assert (
        "3 things" in run("doctor", "--restore", chat.id).stderr and "Dropped" in run("show", chat.id).stdout
    )


def test_doctor_checks_the_model_without_asking_it_anything(run, scripted):
    assert "is ready" in run("doctor").stdout and not scripted.chats
    scripted.key = "another key"
    result = run("doctor")
    assert result.exit_code == 1 and "!!  Model" in result.stdout


def test_listing_loads_nothing_heavy(laptop, run):
    laptop.start("Q")
    command = [sys.executable, "-X", "importtime", "-m", "wikichat", "--vault", laptop.root, "list"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "apsw" in imported and not imported & {
        "yaml",
        "filelock",
        "httpx",
        "flet",
        "asyncio",
        "markdown_it",
    }
