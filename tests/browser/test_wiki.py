from playwright.sync_api import expect

from tests.support.running_app import PHONE, wait_until

GUIDE = "".join(f"## Step {number}\n\nKnead for {number} minutes.\n\n" for number in range(400))
PAGES = {
    "kitchen/Rye.md": "---\ntags: [bread]\n---\nSour. See [[Guide#Step 300|the hard step]] and [[Spelt]].\n",
    "kitchen/Guide.md": GUIDE,
}


def write_pages(root):
    (root / "kitchen").mkdir()
    for path, text in PAGES.items():
        (root / path).write_text(text)


def page_text(tab):
    return tab.part("page-text").get_by_role("textbox")


def test_editing_loses_neither_a_draft_nor_an_outside_edit(vault, open_app):
    write_pages(vault.root)
    file = vault.root / "kitchen/Rye.md"
    tab = open_app(vault.root, "/wiki")
    tab.click("kitchen 2 pages")
    tab.click("Rye")
    tab.click("Edit")
    tab.type(page_text(tab), "Typed **here**.")
    tab.sees("Typed here.")
    tab.click("Close")

    file.write_text("Written elsewhere.")
    tab.sees("Written elsewhere.")
    tab.click("Continue editing")
    tab.click("Save")
    tab.sees("This page changed elsewhere")
    assert file.read_text() == "Written elsewhere."
    tab.click("Save mine")
    wait_until(lambda: file.read_text() == "Typed **here**.")

    tab.click("Page options")
    tab.choose("History")
    tab.click("Restore")
    wait_until(lambda: file.read_text() == "Written elsewhere.")

    tab.click("Page options")
    tab.choose("Delete")
    tab.sees("to the trash")
    assert not file.exists()
    tab.click("Undo")
    wait_until(file.exists)


def test_the_preview_and_completion_go_with_the_cursor_and_the_editor_with_the_file(vault, open_app):
    write_pages(vault.root)
    tab = open_app(vault.root, "/wiki/Guide")
    keyboard, field, preview = tab.page.keyboard, page_text(tab), tab.part("page-preview")

    def cursor_is_after(text):
        before = "field => field.value.slice(0, field.selectionStart)"
        wait_until(lambda: field.evaluate(before) == text, "the cursor to be placed")

    tab.click("Edit")
    expect(field).to_have_value(GUIDE)
    cursor_is_after("")
    keyboard.press("Control+End")
    wait_until(lambda: "Knead for 399" in preview.aria_snapshot(), "the preview to follow")

    keyboard.press("ArrowLeft")
    keyboard.insert_text("[[ry")
    tab.button("Rye").wait_for()
    keyboard.press("Enter")
    cursor_is_after(f"{GUIDE[:-1]}[[Rye]]")
    tab.page.set_viewport_size(PHONE)
    tab.button("Preview").wait_for()
    cursor_is_after(f"{GUIDE[:-1]}[[Rye]]")

    moved = (vault.root / "kitchen/Guide.md").rename(vault.root / "Steps.md")
    tab.sees("This page has moved to Steps.md")
    tab.click("Save")
    wait_until(lambda: moved.read_text().endswith("[[Rye]]\n"))
    tab.button("Edit").wait_for()
    moved.unlink()
    tab.sees("This page is gone")


def test_following_links_on_a_phone(vault, open_app):
    write_pages(vault.root)
    tab = open_app(vault.root, "/wiki/Rye", size=PHONE)
    tab.page.locator("a", has_text="the hard step").click()
    tab.sees("Step 300")
    assert "Step 100" not in tab.text()
    tab.click("Back")
    expect(tab.button("Forward")).to_be_visible()

    tab.page.locator("a", has_text="Spelt").click()
    tab.click("Create it")
    tab.click("Save")
    tab.sees("Linked from")
    expect(tab.button("Rye")).to_be_visible()
    assert "title: Spelt" in (vault.root / "wiki/Spelt.md").read_text()

    tab.click("Ask about this page")
    composer = tab.part("composer").get_by_role("textbox")
    composer.click()
    expect(composer).to_have_value("[[Spelt]] ")
