"""The program: its verbs, and how a failure reaches the user."""

from __future__ import annotations

import signal
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError

from .lazy import LazyGroup, Verbs

INTERRUPTED = 130
VERBS: Verbs = {
    "Set up": {
        "onboard": ("onboard", "Set up the sandbox and the agent, or finish doing so."),
        "plan": ("onboard", "Show what onboarding would change."),
        "native": ("native", "Print the plain openshell commands for the same sandbox."),
        "migrate": ("migrate", "Move this machine's OpenClaw into a sandbox."),
        "eject": ("migrate", "Move it back, with what it has done since."),
    },
    "Use": {
        "ask": ("session", "Send the agent a message and print its reply."),
        "dashboard": ("dashboard", "Chat with the agent in a browser."),
        "connect": ("session", "Open a shell in the sandbox, or run a command there."),
        "upload": ("files", "Copy files into the sandbox."),
        "download": ("files", "Copy files out of the sandbox."),
    },
    "Look": {
        "status": ("status", "Show the agent's health, model and access."),
        "list": ("status", "List the agents."),
        "doctor": ("doctor", "Test each part, and say how to mend what fails."),
        "logs": ("logs", "Print OpenClaw's log, or the sandbox's."),
    },
    "Control": {
        "approvals": ("approvals", "List, approve or reject what the agent asks to reach."),
        "term": ("session", "The same, on OpenShell's own screen."),
        "policy": ("policy", "Show or change what the agent may reach."),
        "model": ("model", "Show or switch the model."),
    },
    "Keep": {
        "start": ("lifecycle", "Start the agent, or repair a crashed sandbox."),
        "stop": ("lifecycle", "Stop the agent and keep its files."),
        "backup": ("backups", "Take a verified backup, or list the backups."),
        "restore": ("backups", "Put a backup back."),
        "rebuild": ("lifecycle", "Replace the sandbox, with its files carried over."),
        "destroy": ("backups", "Remove the agent, after a last backup."),
    },
    "Tools": {
        "blueprint": ("blueprint", "Write, check, pin, ship and compare blueprints."),
        "plugin": ("plugin", "Print the folder of the OpenClaw plugin."),
        "completion": ("completion", "Print the script for shell completion."),
    },
}


class Program(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        # So that a tunnel or a playbook that the command started ends with it.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, before))
        try:
            return super().invoke(ctx)
        except FleetError as error:
            from .output import tame

            raise click.ClickException(tame(str(error))) from error
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            raise click.ClickException(f"{error}. Fix that, then run again.") from error
        except (KeyboardInterrupt, click.Abort):
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=Program, verbs=VERBS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nemoclaw-fleet")
def main() -> None:
    """Run an OpenClaw agent in an OpenShell sandbox. Start with `nemoclaw onboard`.

    A verb acts on your agent on this machine or, with -i INVENTORY after it, on a fleet.
    """
