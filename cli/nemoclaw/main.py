"""The program: its verbs, and how a failure reaches the user."""

from __future__ import annotations

from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError

from .lazy import LazyGroup, Verbs

INTERRUPTED = 130
VERBS: Verbs = {
    "Network access and blueprints": {
        "policy": ("policy", "Show or change what the agent may reach."),
        "blueprint": ("blueprint", "Write, check, pin, ship and compare blueprints."),
    },
}


class Program(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FleetError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            raise click.ClickException(f"{error}. Fix that, then run again.") from error
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=Program, verbs=VERBS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nemoclaw-fleet")
def main() -> None:
    """Run an OpenClaw agent in an OpenShell sandbox. Start with `nemoclaw onboard`."""
