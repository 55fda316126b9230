from tests.display.reading import links, walk, words
from wikichat.controller.rendering import DEEPEST_EMBED, MOST_EMBEDDED_PAGES
from wikichat.model.blocks import block_at
from wikichat.store.assets import assets_folder
from wikichat.store.chats import ChatStore
from wikichat.store.pages import PageStore


def embeds(blocks):
    return [block for block in walk(blocks) if block.kind == "embed"]


def test_embeds_show_a_section_or_a_block_and_resolve_from_their_own_page(renderer_of):
    note = "---\ntitle: Note\n---\n# One\nfirst\n\n# Two\nsee [it](./near.md)\n\nkept ^id\n"
    renderer = renderer_of({"a/note.md": note, "a/near.md": "", "near.md": ""})
    blocks = renderer.blocks("Before ![[note#Two]] after\n\n![[note#^id]]", "top.md")
    assert [block.kind for block in blocks] == ["prose", "embed", "prose", "embed"]
    assert "first" not in words(blocks) and "wiki:a/near.md" in links(blocks)
    assert words(blocks[3].children[1:]) == "kept"


def test_embeds_stop_at_loops_depth_and_number(renderer_of):
    chain = {f"n{number}.md": f"![[n{number + 1}]]" for number in range(9)}
    renderer = renderer_of({"a.md": "![[b]]", "b.md": "![[a]]", "leaf.md": "x", **chain})
    looped = renderer.blocks("![[b]]", "a.md")
    assert len(embeds(looped)) == 1 and links(looped)[-1] == "wiki:a.md"
    assert len(embeds(renderer.blocks("![[n1]]", "n0.md"))) == DEEPEST_EMBED
    assert len(embeds(renderer.blocks("![[leaf]]\n\n" * 200, "a.md"))) == MOST_EMBEDDED_PAGES


def test_local_images_are_read_and_those_outside_the_vault_are_not(renderer_of, tmp_path):
    (tmp_path / "secret.png").write_bytes(b"secret")
    renderer = renderer_of({"img/a b.png": b"pixels"})
    blocks = renderer.blocks("![[a b.png|300]]\n![A map](img/a%20b.png)\n![x](../secret.png)", "note.md")
    assert [(block.text, block.data, block.width) for block in blocks[:2]] == [
        ("a b.png", b"pixels", 300),
        ("A map", b"pixels", 0),
    ]
    assert (blocks[2].kind, blocks[2].tildes) == ("prose", "missing")


def test_callouts_tasks_and_highlights(renderer):
    callout, done, open_, marked = renderer.blocks(
        "> [!TIP]- Mind\n> the gap\n\n- [x] a\n- [ ] b\n\n==key==", "n.md"
    )
    assert (callout.label, callout.folded, [words([part]) for part in callout.children]) == (
        "tip",
        True,
        ["Mind", "the gap"],
    )
    assert (done.label, open_.label, marked.tildes) == ("[x]", "[ ]", "highlight")


def test_comments_and_block_ids_are_hidden_but_not_in_code(renderer):
    text = "a %%gone%% b ^id\n\n%%\ngone\n\ngone\n%%\n\n<!-- gone -->\n\n`%%kept%%`\n\n%% never closed"
    assert words(renderer.blocks(text, "n.md")) == "a  b%%kept%%%% never closed"


def test_a_page_hides_styling_tags_and_keeps_their_text(renderer):
    assert words(renderer.blocks('<span class="x">New</span> in List<int>', "n.md")) == "New in List<int>"


def test_footnotes_are_numbered_and_their_text_is_shown(renderer):
    text = "One[^a] two[^b] three^[aside]\n\n[^a]: First\n[^b]: Second"
    assert words(renderer.blocks(text, "n.md")) == "One¹ two² three (aside)¹ First² Second"


def test_a_paragraph_wrapped_to_a_width_flows_and_short_lines_break(renderer):
    line = "word " * 14 + "end"
    assert words(renderer.blocks(f"{line}\n{line}\nlast", "n.md")) == f"{line} {line} last"
    assert words(renderer.blocks("Roses\nViolets", "n.md")) == "Roses\nViolets"


def test_a_heading_starts_a_block_that_knows_its_line(renderer):
    blocks = renderer.blocks("intro\r\n\r\n## Two\r\ntext\r\n\r\n## Three\r\n", "n.md")
    assert [block.line for block in blocks] == [1, 3, 6]
    assert block_at(blocks, 4) == 1


def test_the_sample_wiki_has_no_missing_link_or_bad_formula(renderer_of, vault):
    sample = assets_folder() / "sample"
    renderer = renderer_of({file.relative_to(sample): file.read_bytes() for file in sample.rglob("*.md")})
    pages, chats = PageStore(vault), ChatStore(vault)
    pages.refresh()
    chats.refresh()
    texts = [(pages.read(entry.path).body, entry.path) for entry in pages.entries()]
    texts += [(node.text, "") for entry in chats.entries() for node in chats.load(entry.id).nodes.values()]
    blocks = [block for text, path in texts for block in walk(renderer.blocks(text, path))]
    assert len(texts) > 40 and not pages.problems() and not chats.problems()
    assert [block for block in blocks if block.tildes == "missing" or block.label == "latex"] == []
