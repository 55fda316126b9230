"""`ask`, `promote` and `ingest`, as a script runs them."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from tests.support.wiki_work import found, make_chat, write_pages
from wikichat.cli.main import main


@pytest.fixture
def run(space):
    def invoke(*arguments, **options):
        return CliRunner().invoke(main, ["--vault", str(space.vault.root), *map(str, arguments)], **options)

    return invoke


def parsed(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_ask_continues_and_branches(space, run, scripted):
    first = parsed(run("ask", "-", "--json", input="\ufeffWhy tides?\r\n".encode()))
    assert (first["text"], first["pages"]) == ("A scripted answer.", ["tides"])
    assert run("ask", "second", "--chat", first["chat"]).stdout == "A scripted answer.\n"
    run("ask", "beside it", "--chat", first["chat"], "--from", first["node"])
    assert [node.text for node in space.chats.load(first["chat"]).path[::2]] == ["Why tides?", "beside it"]
    run("ask", "afresh", "--chat", first["chat"], "--from", "root")
    chat = space.chats.load(first["chat"])
    assert (len(chat.path), len(chat.nodes)) == (2, 8)


def test_ask_once_saves_no_chat(space, run):
    answer = parsed(run("ask", "rye", "--once", "--json"))
    assert (answer["chat"], answer["node"], answer["pages"]) == (None, None, ["Bread"])
    assert not list(space.vault.chats.rglob("*.md"))


def test_the_model_variable_stands_in_for_a_model_that_is_not_on_offer(space, run, scripted):
    chat = make_chat(space, "q", "a", model="vendor/retired")
    result = run("ask", "more", "--chat", chat.id, "--json")
    assert parsed(result)["model"] == "scripted" and "not on offer" in result.stderr
    assert space.chats.load(chat.id).model == "vendor/retired"


def test_a_chat_keeps_the_model_and_the_server_that_it_began_with(space, run, scripted):
    scripted.models = ("scripted", "other")
    chat = parsed(run("ask", "first", "--json"))["chat"]
    assert space.chats.load(chat).model == f"scripted @ 127.0.0.1:{scripted.port}"
    again = run("ask", "more", "--chat", chat, "--json", env={"WIKICHAT_MODEL": "other"})
    assert parsed(again)["model"] == "scripted"
    assert parsed(run("ask", "more", "--chat", chat, "--model", "other", "--json"))["model"] == "other"


def test_the_quotes_provider_needs_no_other_variable_unset(run, scripted):
    assert parsed(run("ask", "rye", "--json", env={"WIKICHAT_PROVIDER": "quotes"}))["model"] == "quotes"


def test_a_question_that_is_not_utf8_is_refused_and_not_garbled(space, run):
    assert "not UTF-8" in run("ask", "-", input="Un café noir?".encode("latin-1")).stderr
    assert not list(space.vault.chats.rglob("*.md"))


def test_an_unreadable_list_of_exclusions_is_explained(space, run):
    write_pages(space.vault.root, {".obsidian/app.json": ""})
    assert ".obsidian/app.json" in run("ask", "rye").stderr


def test_piped_output_is_utf8_whatever_the_code_page(space):
    chat = make_chat(space, "苔", "a")
    command = [sys.executable, "-m", "wikichat", "--vault", space.vault.root, "show", chat.id]
    assert "苔".encode() in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})


def test_an_export_includes_a_copy_that_sync_has_just_left(space, run):
    chat = make_chat(space, "q", "a")
    file = space.vault.root / space.chats.path_of(chat.id)
    text = file.read_text("utf-8").replace("<!--", "## user [09:00]\nFrom the phone\n\n<!--")
    file.with_suffix(".sync-conflict-20260102-153000-ABCDEFG.md").write_text(text, "utf-8")
    assert "From the phone" in run("export", chat.id, "--format", "json").stdout


def test_a_search_may_start_with_a_dash(space, run):
    make_chat(space, "thistle", "a")
    assert parsed(run("search", "-thistle", "--json"))


def test_ingesting_a_note_hides_its_links_to_private_pages(space, run, scripted):
    note = (
        'Call <a href="Divorce.md">the lawyer</a>, see [[Divorce]] or\n'
        "[the lawyer](obsidian://open?vault=v&file=Divorce).\n\n- [[Divorce]]: the lawyer\n- [[Bread]]: rye"
    )
    write_pages(space.vault.root, {"Divorce.md": "---\nprivate: true\n---\nx", "Monday.md": note})
    scripted.reply(found())
    parsed(run("ingest", space.vault.root / "Monday.md", "--json"))
    prompt = scripted.chats[0].prompt
    assert "Divorce" not in prompt and "lawyer" not in prompt and "- [[Bread]]: rye" in prompt


def test_a_failure_is_one_line(space, run, scripted):
    chat = make_chat(space, "q", "a")
    scripted.fail(401, "Bad\nkey")
    for arguments in (
        ["ask", "hello"],
        ["ask", ""],
        ["ask", "x", "--chat", "nope"],
        ["ask", "x", "--chat", chat.id, "--from", "nope"],
        ["ask", "x", "--from", "root"],
        ["promote", chat.id, chat.path[0].id, "--title", "T"],
        ["promote", chat.id, chat.path[1].id, "--title", "Tides"],
        ["ingest", "missing.pdf"],
        ["--no-such-option"],
        ["ask", "x", "--chat", ""],
        ["sources", "x", "--limit", "9" * 20],
        ["search", "x", "--folder", "\udce9"],
    ):
        result = run(*arguments, "--json")
        assert result.exit_code and not result.stdout, arguments
        assert result.stderr.startswith("Error: ") and result.stderr.count("\n") == 1, arguments


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_answer_survives_ctrl_c_and_a_kill(space, scripted, name):
    scripted.reply("One two three.", hold_after=2)
    command = [sys.executable, "-m", "wikichat", "--vault", space.vault.root, "ask", "Count"]

    def listen_for_ctrl_c():  # A test run in the background would pass on that it ignores it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=listen_for_ctrl_c) as process:
        assert process.stdout.read(7) == b"One two"
        while name == "SIGKILL" and not any(space.vault.device.glob("checkpoints/*.jsonl")):
            time.sleep(0.05)
        process.send_signal(getattr(signal, name))
        assert process.wait(30) != 0
    space.start()
    answer = space.chats.load(space.chats.entries()[0].id).path[-1]
    assert (answer.text, answer.status) == ("One two", "interrupted")


def test_promote(space, run):
    chat = make_chat(space, "q", "The answer.")
    saved = parsed(
        run("promote", chat.id, chat.path[1].id, "--title", "Crème brûlée", "--tags", "a, b", "--json")
    )
    assert saved == {"slug": "creme-brulee", "path": "wiki/creme-brulee.md"}
    assert space.pages.read(saved["path"]).tags == ("a", "b")


def test_ingest_shows_and_then_applies(space, run, scripted, tmp_path):
    (source := tmp_path / "Report.txt").write_text("Neap tides are weak.")
    scripted.reply(found(("Neap tide", "Weak."), ("Tides", "Some are weak."), ("Extra", "More.")))
    assert "+Some are weak." in run("ingest", source).stdout
    assert not (space.vault.wiki / "neap-tide.md").exists()
    applied = parsed(run("ingest", source, "--yes", "--skip", "extra", "--json"))
    assert (applied["created"], applied["updated"]) == (["report", "neap-tide"], ["tides"])
    assert (space.vault.wiki / "neap-tide.md").exists() and len(scripted.chats) == 1


def test_a_real_model_streams_an_answer(space, run, real_llama_server):
    answer = parsed(
        run(
            "ask", "In one sentence: what is the harbour wall made of?", "--json", env=real_llama_server.env()
        )
    )
    assert "granite" in answer["text"].lower() and answer["pages"][0] == "Harbour"
    assert space.chats.load(answer["chat"]).path[-1].details["receipt"]["completion_tokens"] > 0


def test_a_real_model_completes_an_ingest(space, run, real_ollama, tmp_path):
    (source := tmp_path / "Lighthouse.txt").write_text(
        "The Skerry lighthouse was built in 1844. It burns paraffin."
    )
    applied = parsed(run("ingest", source, "--yes", "--json", env=real_ollama.env()))
    assert len(applied["created"]) + len(applied["updated"]) >= 2
    assert "paraffin" in space.pages.read(f"wiki/{applied['created'][0]}.md").body
