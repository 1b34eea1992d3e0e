"""The verbs that talk to a running agent: `ask`, `connect` and `term`."""

from __future__ import annotations

import os
import sys
from typing import NoReturn

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent import turn
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.openshell import clean_environment
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.sandbox import find_sandbox

from ..output import json_option, raise_for, say, show_json
from ..remote import terminal_command
from ..target import Target, require_running, with_target

LONGEST_MESSAGE = 30_000  # In bytes. The gateway takes 32 KiB in one argument.


def require_ready(agent: Agent) -> Agent:
    sandbox = find_sandbox(require_running(agent).cli, agent.name)
    if sandbox is None or sandbox["phase"] != "Ready":
        phase = sandbox["phase"] if sandbox else "missing"
        raise FleetError(f"The sandbox {agent.name} is not running ({phase}). `nemoclaw doctor` says what to do.")
    return agent


@click.command()
@click.argument("message", nargs=-1)
@click.option("--session", "-s", metavar="NAME", default="main", show_default=True, help="The conversation.")
@json_option
@with_target
def ask(target: Target, message: tuple[str, ...], session: str, as_json: bool) -> None:
    """Send the agent a MESSAGE and print its reply. With none, or -, the message is standard input.

    The conversation `main` is the one that the dashboard opens.
    """
    piped = message == ("-",) or not (message or sys.stdin.isatty())
    given = sys.stdin.buffer.read(LONGEST_MESSAGE + 1) if piped else os.fsencode(" ".join(message))
    text = given.decode("utf-8-sig", errors="replace").strip()
    if not text:
        raise click.UsageError("Give a message.")
    if len(given) > LONGEST_MESSAGE or "\0" in text:
        raise FleetError(
            f"A message is text of at most {LONGEST_MESSAGE} bytes. Put more in a file, with `nemoclaw upload`."
        )

    def reply_of(_: str, agent: Agent) -> str:
        turn.wait_until_ready(require_ready(agent))
        return turn.ask(agent, text, session)

    replies, problems = target.each(reply_of)
    if as_json:
        show_json([{"host": host, "session": session, "reply": reply} for host, reply in replies.items()])
    else:
        for host, reply in replies.items():
            say("\n".join(target.prefix(host) + line for line in reply.split("\n")))
    raise_for(problems)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
@click.option("--chat", is_flag=True, help="Open OpenClaw's chat screen in place of a shell.")
@with_target
def connect(target: Target, command: tuple[str, ...], chat: bool) -> None:
    """Open a shell in the sandbox, or run COMMAND there. The exit code is the command's."""
    if chat and command:
        raise click.UsageError("Give --chat or a command, not both.")
    agent = require_ready(target.agent())
    program = command or (["openclaw", "tui"] if chat else ["bash", "-l"])
    # Not `sandbox connect`: that joins the main process, and a Ctrl-C there would end the sandbox for good.
    if sys.stdin.isatty() and sys.stdout.isatty():
        _become(terminal_command(agent, "sandbox", "exec", "-n", agent.name, "--tty", "--", *program))
    if sys.stdin.isatty():
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _become(agent.cli.argv("sandbox", "exec", "-n", agent.name, "--no-tty", "--", *program))


@click.command()
@with_target
def term(target: Target) -> None:
    """Open OpenShell's screen, where you watch the agent's requests and approve them."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise FleetError("This screen needs a terminal. In a script, use `nemoclaw approvals`.")
    _become(terminal_command(target.agent(), "term"))


def _become(argv: list[str]) -> NoReturn:
    environment = {name: value for name, value in clean_environment().items() if name in os.environ}
    os.execvpe(argv[0], argv, environment)  # noqa: S606
