import json

from tests.exchange.samples import EXPORTS, zipped
from tests.support.running_app import PHONE, wait_until


def test_history_is_counted_imported_and_not_imported_twice(open_app, vault, home, tmp_path):
    export = tmp_path / "my export.zip"
    export.write_bytes(zipped({"conversations.json": json.loads((EXPORTS / "chatgpt.json").read_bytes())}))
    tab = open_app(vault.root, "/import", size=PHONE)

    tab.type("Or the path", str(tmp_path / "missing.zip"))
    tab.click("Open")
    tab.sees("Could not read")

    with tab.page.expect_file_chooser() as chooser:
        tab.click("Choose a file")
    chooser.value.set_files(export)
    tab.sees("1 chat with 5 messages from ChatGPT")
    assert not list(vault.chats.rglob("*.md")), "counting writes nothing"

    tab.click("Import 1 chat")
    tab.sees("Imported 1 chat")
    tab.sees("No messages")
    tab.sees("hive.jpg")
    (file,) = (vault.chats / "chatgpt").glob("*.md")
    assert "How do bees winter?" in file.read_text(encoding="utf-8")
    wait_until(lambda: not list(home.glob("uploads/*/*")), "the browser's copy to be removed")

    tab.click("Import another")
    tab.type("Or the path", f'"{export}"')
    tab.click("Open")
    tab.sees("Nothing new to import")

    tab.click("Back")
    tab.sees("Winter bees")
