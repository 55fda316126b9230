"""The `wikichat` command: opens the app, or hands over to a subcommand."""

import gc
import io
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click

from wikichat.model.errors import WikichatError

# Named rather than imported, so that a command loads only its own code.
COMMANDS: dict[str, str] = {
    "ask": "ask:ask",
    "ingest": "ingest:ingest",
    "promote": "promote:promote",
    "export": "export:export",
    "import": "importing:import_history",
    "sources": "sources:sources",
    "list": "chats:list_chats",
    "show": "chats:show",
    "doctor": "doctor:doctor",
    "search": "chats:search",
    # name: "module in wikichat.cli:function"
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        _collect_garbage_seldom()
        return pkgutil.resolve_name(f"wikichat.cli.{COMMANDS[cmd_name]}") if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _failures_as_one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_as_one_line():
            return super().invoke(ctx)


@cache
def _collect_garbage_seldom() -> None:
    """A command keeps nearly all that it makes until it exits, so the usual sweeps find nothing."""
    gc.set_threshold(100_000)


@contextmanager
def _failures_as_one_line() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly when a reader such as `head` has had enough.
    except click.UsageError as error:
        dashed = isinstance(error, click.NoSuchOption) and not error.option_name.startswith("--")
        hint = " Put -- before a text that starts with a dash." * dashed
        raise click.UsageError(error.format_message() + hint) from error  # Without a context, it is one line.
    except (WikichatError, OSError, UnicodeError) as error:
        raise click.ClickException(" ".join(str(error).split())) from error


@click.group(
    cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option(
    "--vault",
    type=click.Path(path_type=Path),
    envvar="WIKICHAT_VAULT",
    metavar="DIR",
    help="The wiki's folder.",
)
@click.option("--demo", is_flag=True, help="Use a copy of the sample wiki.")
@click.option("--web", is_flag=True, help="Serve the app to a browser on this computer.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port for --web.")
@click.option("--no-open", is_flag=True, help="With --web, print the address without opening it.")
@click.version_option(package_name="wikichat")
@click.pass_context
def main(ctx: click.Context, vault: Path | None, demo: bool, web: bool, port: int, no_open: bool) -> None:
    """Branching conversations with an LLM about your markdown wiki. With no command, opens the app."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # On Windows a pipe would get the local code page.
    if demo:
        from wikichat.store.assets import copy_sample
        from wikichat.store.vault import device_home

        vault = ctx.params["vault"] = copy_sample(device_home())
    if ctx.invoked_subcommand is None:
        from wikichat.ui.launch import launch

        launch(vault, web=web, port=port, open_browser=not no_open)
