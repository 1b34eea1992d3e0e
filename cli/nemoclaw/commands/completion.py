"""`nemoclaw completion`."""

from __future__ import annotations

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes verbs and options.

    \b
    bash: add to ~/.bashrc    eval "$(nemoclaw completion bash)"
    zsh:  add to ~/.zshrc     eval "$(nemoclaw completion zsh)"
    fish: nemoclaw completion fish > ~/.config/fish/completions/nemoclaw.fish
    """
    click.echo(_SHELLS[shell](ctx.find_root().command, {}, "nemoclaw", "_NEMOCLAW_COMPLETE").source())
