"""A group of commands that imports a verb's code only to run it, so that help and completion stay quick."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

# By heading: each verb's file under commands/, and its line in the help.
Verbs = dict[str, dict[str, tuple[str, str]]]


class LazyGroup(click.Group):
    def __init__(self, *args: Any, verbs: Verbs, **options: Any) -> None:
        super().__init__(*args, **options)
        self.sections = verbs
        self.verbs = {name: verb for section in verbs.values() for name, verb in section.items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.verbs)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.verbs:
            return None
        module = import_module(f"{__package__}.commands.{self.verbs[cmd_name][0]}")
        return next(one for one in vars(module).values() if isinstance(one, click.Command) and one.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.verbs))
        for heading, verbs in self.sections.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in verbs.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        verbs = [CompletionItem(name, help=verb[1]) for name, verb in self.verbs.items() if name.startswith(incomplete)]
        return verbs + click.Command.shell_complete(self, ctx, incomplete)
