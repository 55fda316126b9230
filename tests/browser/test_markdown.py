from tests.support.running_app import wait_until
from tests.support.trees import save_tree

CODE = 'let v = vec![1]; // ![a](b) ``` "$5"'
SPELLINGS = [
    "![a]({})",
    "\\![a]({})",
    "![a][r]\n\n[r]: {}",
    "&#33;[a]({})",
    "<img src='{}'>",
    "> - *![a](<{}>)*",
]


def test_an_answer_is_shown_whole_copies_its_code_and_fetches_nothing(open_app, vault):
    (vault.root / "Tides.md").write_text("Twice a day.")
    tab = open_app(vault.root)
    # The app's own address, which the browser's content policy would let through.
    leak, requested = f"{tab.app.origin}/leak.png", []
    tab.page.on("request", lambda request: requested.append(request.url))
    images = "\n\n".join(spelling.format(leak) for spelling in SPELLINGS)
    prose = "<div>From $5-$10</div> ( so ) [ on ] \\[1\\]\n\nBad $\\frac{a$ maths\n\nSee [[Tides]]"
    prose += "\n\n`a`: `b`-c `Vec`<T> `d`[0] `e`&`f`\\*"
    save_tree(vault, "odd", "Odd", ("q1", None, images), ("a1", "q1", f"{prose}\n\n````rust\n{CODE}\n````"))
    tab.visit("/chat/odd")

    tab.sees("<div>From $5-$10</div> ( so ) [ on ] [1]")
    tab.sees("frac{a$")
    assert "a: b-c Vec<T> d[0] e&f*" in tab.text().replace("\u2060", "")
    tab.sees("Image: a")
    tab.click("Copy code")
    wait_until(lambda: tab.page.evaluate("navigator.clipboard.readText()") == CODE, "the code to be copied")
    tab.page.locator("a", has_text="Tides").click()
    tab.sees("Twice a day.")
    assert requested and leak not in requested
