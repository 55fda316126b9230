from tests.support.running_app import PHONE, wait_until
from tests.support.scripted_server import ScriptedServer
from wikichat.store.settings import SettingsStore

KEY = "sk-test-0123456789abcdef"


def test_from_the_first_run_to_an_answer(open_app, tmp_path):
    notes = tmp_path / "Notes"
    (notes / "Diary").mkdir(parents=True)
    (notes / "Diary" / "monday.md").write_text("My sourdough confession.")
    (notes / "bread.md").write_text("Sourdough needs a starter.")
    tab = open_app()

    tab.click("Open a folder", exact=False)
    tab.type("Folder", str(tmp_path / "nowhere"))
    tab.click("Open this folder")
    tab.sees("There is no folder")
    tab.type("Folder", str(notes))
    tab.click("Open this folder")

    tab.click("Settings")
    tab.click("Exclude a folder")
    tab.click("Diary")
    tab.sees("Let models see Diary")

    with ScriptedServer(["big", "small"], key=KEY) as server:
        tab.click("Add a connection")
        tab.page.get_by_role("checkbox", name="Other").or_(tab.button("Other")).click()
        tab.sees("API format")
        tab.type("Address", server.url)
        for key, verdict in (("sk-wrong", "did not accept the key"), (KEY, "It offers 2 models")):
            tab.type(tab.page.get_by_label("API key").last, key)
            tab.click("Test")
            tab.sees(verdict)
        tab.click("Save")
        tab.type("Filter", "sma")
        tab.stops_seeing('"big"')
        tab.click("small")
        tab.sees("small · 127.0.0.1")

        tab.click("Check now")
        tab.sees("small is ready, with a context of 32,768 tokens")

        tab.click("Close")
        tab.ask("What does sourdough need?")
        tab.sees("A scripted answer.")
    [sent] = server.chats
    assert sent.body["model"] == "small"
    assert "needs a starter" in sent.prompt
    assert "confession" not in sent.prompt
    assert not [file for file in notes.rglob("*.*") if file.is_file() and KEY in file.read_text()]


def test_a_new_wiki_and_a_theme_on_a_phone(open_app, tmp_path, home):
    tab = open_app(size=PHONE)
    tab.click("Start a new wiki", exact=False)
    tab.type("Folder", str(tmp_path / "Fresh"))
    tab.click("Create")
    tab.click("Settings")
    tab.page.get_by_role("radio", name="Dark").or_(tab.button("Dark")).click()
    wait_until(lambda: SettingsStore(home).load().theme == "dark")
    assert SettingsStore(home).load().recent_vaults == (str(tmp_path / "Fresh"),)
    assert (tmp_path / "Fresh" / "wiki").is_dir()
