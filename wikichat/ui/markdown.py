"""Draws blocks of markdown, and sends only those that changed."""

import html
import inspect
import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote

import flet as ft

from wikichat.model.blocks import WIKI_SCHEME, Block, block_at
from wikichat.ui import markdown_styles as styles
from wikichat.ui.markdown_code import code_block, write_code
from wikichat.ui.markdown_styles import BLOCK_GAP, BODY, Voice
from wikichat.ui.markdown_table import Table
from wikichat.ui.theme import ACCENT, HAIRLINE, QUIET, TINT
from wikichat.ui.widgets import icon_button, quiet

_MARKUP = re.compile(r"[*`\[$~]")
MARK_ROOM = 16
_ONLY_CODE = re.compile("`[^`]+`")
_STRETCH = ft.CrossAxisAlignment.STRETCH
_TOP = ft.CrossAxisAlignment.START
_LEVEL = ft.Margin.only(top=2)
"""Puts a plain text, or code alone, on the baseline of markdown beside it."""
_TASK_ICONS = {
    "[ ]": (ft.Icons.CHECK_BOX_OUTLINE_BLANK_ROUNDED, QUIET, "To do"),
    "[x]": (ft.Icons.CHECK_BOX_ROUNDED, ACCENT, "Done"),
}


class MarkdownView(ft.Column):
    """`on_link` gets `wiki:TARGET` or a URL, and may be a coroutine function.

    `width` is the room that there is. Prose alone takes only what it needs, so a bubble can hug it.
    """

    def __init__(self, blocks: Sequence[Block], on_link: Callable[[str], object], width: float) -> None:
        super().__init__(spacing=BLOCK_GAP, tight=True)
        self._on_link = on_link
        self._room = width
        self._blocks: Sequence[Block] = ()
        self._mounted = False
        self.show(blocks)

    def is_isolated(self) -> bool:
        """Updating what is around the view does not walk through it."""
        return True

    def did_mount(self) -> None:
        self._mounted = True

    def will_unmount(self) -> None:
        self._mounted = False

    def show(self, blocks: Sequence[Block]) -> None:
        before, self._blocks = self._blocks, blocks
        changed: list[ft.Control] = []
        reshaped = len(blocks) != len(before)
        del self.controls[len(blocks) :]
        for position, block in enumerate(blocks):
            if position >= len(before):
                self.controls.append(self._draw(block, self._room))
            elif block != before[position]:
                if grown := _grow(self.controls[position], before[position], block):
                    changed.append(grown)
                else:
                    self.controls[position], reshaped = self._draw(block, self._room), True
        self.horizontal_alignment = _TOP if all(block.kind == "prose" for block in blocks) else _STRETCH
        if self._mounted and (reshaped or changed):
            self.page.update(*[self] if reshaped else changed)

    def mark(self, line: int) -> ft.ScrollKey:
        """Tint the block that holds a source line, and give the key to scroll to. Call it before showing."""
        key = ft.ScrollKey(value=f"line-{line}-{id(self)}")  # type: ignore[call-arg]
        if self._blocks:
            position = block_at(self._blocks, line)
            content = self._draw(self._blocks[position], self._room)
            halo = ft.BoxShadow(spread_radius=6, color=TINT)
            marked = ft.Container(content, border_radius=4, shadow=halo)
            # The key's box goes to the very top of the view, so it brings its own room.
            self.controls[position] = ft.Container(
                marked, key=key, padding=ft.Padding.only(top=MARK_ROOM, bottom=4)
            )
            if self._mounted:
                self.update()
        return key

    def _draw(self, block: Block, room: float, voice: Voice = BODY) -> ft.Control:
        match block.kind:
            case "prose":
                return self._prose(block, voice)
            case "code":
                return code_block(block)
            case "maths":
                style = styles.text_style(Voice(voice.size + 3))
                formula = ft.Markdown(f"$$\n{block.text}\n$$", latex_style=style)
                return ft.Container(
                    formula, alignment=ft.Alignment.CENTER, padding=ft.Padding.symmetric(vertical=4)
                )
            case "table":
                return Table(block, room, self._cell)
            case "image":
                return _image(block, room)
            case "quote":
                return _barred(self._column(block.children, room - 18, voice._replace(color=QUIET)), HAIRLINE)
            case "callout":
                return self._callout(block, room)
            case "embed":
                title, *body = block.children
                parts: list[ft.Control] = [
                    self._prose(title, Voice(14)),
                    self._column(body, room - 18, voice),
                ]
                return _barred(ft.Column(parts, spacing=6, tight=True, horizontal_alignment=_STRETCH), ACCENT)
            case "item":
                content = self._column(block.children, room - styles.LIST_INDENT - styles.BULLET_GAP, voice)
                content.expand = True
                return ft.Row(
                    [_marker(block.label), content], spacing=styles.BULLET_GAP, vertical_alignment=_TOP
                )

    def _column(self, blocks: Sequence[Block], room: float, voice: Voice) -> ft.Column:
        drawn = [self._draw(block, room, voice) for block in blocks]
        return ft.Column(drawn, spacing=BLOCK_GAP, tight=True, horizontal_alignment=_STRETCH)

    def _prose(self, block: Block, voice: Voice) -> ft.Markdown:
        markdown = ft.Markdown(
            extension_set=ft.MarkdownExtensionSet.GITHUB_FLAVORED,
            soft_line_break=True,
            on_tap_link=self._follow,
        )
        _write_prose(markdown, block, voice)
        return markdown

    def _cell(self, block: Block, voice: Voice) -> ft.LayoutControl:
        if _MARKUP.search(block.text) or block.right_to_left:
            markdown = self._prose(block, voice)
            markdown.fit_content = False
            markdown.margin = _LEVEL if _ONLY_CODE.fullmatch(block.text) else None
            return markdown
        align = ft.TextAlign(block.label or "start")
        return ft.Text(
            html.unescape(block.text), style=styles.text_style(voice), text_align=align, margin=_LEVEL
        )

    def _callout(self, block: Block, room: float) -> ft.Control:
        icon, colour = styles.callout_look(block.label)
        title = self._prose(block.children[0], Voice(15, colour, ft.FontWeight.W_600))
        title.expand = True
        head = ft.Row([ft.Icon(icon, size=18, color=colour), title], spacing=8)
        body = self._column(block.children[1:], room - 28, BODY)
        body.visible = len(block.children) > 1 and not block.folded
        column = ft.Column([head, body], spacing=6, tight=True, horizontal_alignment=_STRETCH)
        if block.folded:

            def toggle() -> None:
                body.visible = not body.visible
                head.controls[-1] = toggle_button()
                column.update()

            def toggle_button() -> ft.Control:
                if body.visible:
                    return icon_button(ft.Icons.EXPAND_LESS, "Fold", toggle, box=40)
                return icon_button(ft.Icons.EXPAND_MORE, "Unfold", toggle, box=40)

            head.controls.append(toggle_button())
        tint = ft.Colors.with_opacity(0.08, colour)
        return ft.Container(column, bgcolor=tint, border_radius=10, padding=ft.Padding(14, 12, 14, 12))

    async def _follow(self, event: ft.Event[ft.Markdown]) -> None:
        link = str(event.data or "")
        result = self._on_link(unquote(link) if link.startswith(WIKI_SCHEME) else link)
        if inspect.isawaitable(result):
            await result


def _grow(control: ft.Control, old: Block, new: Block) -> ft.Control | None:
    """Change a block's text in place where that can be done, and give the control to send."""
    if old.kind == new.kind == "prose" and isinstance(control, ft.Markdown):
        _write_prose(control, new, BODY)
        return control
    if old.kind == new.kind == "code" and old.label == new.label and isinstance(control.data, ft.Markdown):
        write_code(control.data, new)
        return control.data
    if new.kind == "table" and isinstance(control, Table) and len(old.sizes) == len(new.sizes):
        control.show(new)
        return control
    return None


def _write_prose(markdown: ft.Markdown, block: Block, voice: Voice) -> None:
    markdown.value = block.text
    markdown.rtl, markdown.fit_content = block.right_to_left, not block.right_to_left
    markdown.md_style_sheet = styles.style_sheet(block, voice)
    if "$" in block.text:
        markdown.latex_style = styles.text_style(Voice(voice.size + 1, voice.color))


def _image(block: Block, room: float) -> ft.Control:
    image = ft.Image(
        block.data,
        width=min(block.width, room) or None,
        fit=ft.BoxFit.CONTAIN if block.width else ft.BoxFit.SCALE_DOWN,
        border_radius=6,
        semantics_label=block.text,
        error_content=quiet(f"“{block.text}” could not be shown."),
    )
    return ft.Container(image, alignment=ft.Alignment.CENTER_LEFT)


def _barred(content: ft.Control, colour: ft.ColorValue) -> ft.Control:
    return ft.Container(
        content,
        border=ft.Border.only(left=ft.BorderSide(2, colour)),
        padding=ft.Padding.only(left=16),
        margin=ft.Margin.symmetric(vertical=4),
    )


def _marker(label: str) -> ft.Control:
    if label in _TASK_ICONS:
        icon, colour, name = _TASK_ICONS[label]
        box = ft.Icon(icon, size=19, color=colour, semantics_label=name)
        return ft.Container(box, width=styles.LIST_INDENT, height=BODY.size * styles.LINE_HEIGHT)
    return ft.Text(
        "•" if label == "-" else label,
        style=styles.text_style(Voice(color=QUIET)),
        margin=_LEVEL,
        width=styles.LIST_INDENT if len(label) <= 3 else None,
        text_align=ft.TextAlign.CENTER if label == "-" else ft.TextAlign.END,
    )
