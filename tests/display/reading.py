"""What a reader gets from blocks, judged by a stock markdown parser in the client's place."""

from markdown_it import MarkdownIt

CLIENT = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def walk(blocks):
    for block in blocks:
        yield block
        yield from walk(block.children)
        for row in block.rows:
            yield from walk(row)


def tokens(blocks):
    for block in walk(blocks):
        if block.kind == "prose":
            for token in CLIENT.parse(block.text):
                yield from token.children or [token]


def words(blocks):
    """The client shows no HTML, so that does not count."""
    shown = [
        token.content or "\n" * (token.type == "softbreak")
        for token in tokens(blocks)
        if "html" not in token.type
    ]
    return "".join(shown) + "".join(block.text for block in walk(blocks) if block.kind != "prose")


def links(blocks):
    return [token.attrs["href"] for token in tokens(blocks) if token.type == "link_open"]
