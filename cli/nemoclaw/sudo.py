"""Root's rights on this machine, which every change to an agent's services and records needs."""

from __future__ import annotations

import getpass
import os
import sys

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.process import run

TRIES = 3


def needs_password() -> bool:
    # Not by sudo's memory of this terminal, which Ansible's workers do not share.
    return os.geteuid() != 0 and run(["sudo", "-k", "-n", "true"]).rc != 0


def ask_password() -> str:
    if not sys.stdin.isatty():
        raise FleetError("This needs sudo, which wants a password. Run it in a terminal, or ask an administrator.")
    for _ in range(TRIES):
        password = str(click.prompt(f"[sudo] password for {getpass.getuser()}", hide_input=True, err=True))
        tried = run(["sudo", "-k", "-S", "-p", "", "true"], stdin=f"{password}\n".encode())
        if tried.rc == 0:
            return password
        if "incorrect password" not in tried.message:
            break
        click.echo("Sorry, try again.", err=True)
    raise FleetError(f"This needs sudo, which refused: {tried.message.splitlines()[-1]}. Ask an administrator.")
