"""`nemoclaw plugin`."""

from __future__ import annotations

from pathlib import Path

import click


@click.command()
def plugin() -> None:
    """Print the folder of the plugin that adds `openclaw nemoclaw`.

    \b
    openclaw plugins install "$(nemoclaw plugin)"
    """
    click.echo((Path(__file__).parents[1] / "openclaw-plugin").resolve())
