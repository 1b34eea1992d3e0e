"""`nemoclaw policy`: what the agent may reach."""

from __future__ import annotations

import click

from .policy_render import render


@click.group(commands=[render])
def policy() -> None:
    """Show or change what the agent may reach."""
