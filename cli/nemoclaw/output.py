"""What the verbs print. Results go to standard output; progress, questions and errors to standard error."""

from __future__ import annotations

import json
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.printable import printable_lines

_HARMLESS = "\t\u200c\u200d"  # Tab, and the joiners of emoji and of some scripts.

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")


def tame(text: str) -> str:
    """Much of what is shown was written by an agent or a host, so none of it reaches the terminal as a command."""
    return "".join(
        one if one in _HARMLESS or unicodedata.category(one) == "Zs" else printable_lines(one) for one in text
    )


def say(text: str = "", **style: Any) -> None:
    click.secho(tame(text.replace("\r\n", "\n")), **style)


def note(text: str, **style: Any) -> None:
    say(text, err=True, **style)


def show_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def show_fields(fields: Mapping[str, Any], indent: str = "") -> None:
    width = max(map(len, fields), default=0) + 2
    for name, value in fields.items():
        lines = [line for item in (value if isinstance(value, list) else [value]) for line in str(item).splitlines()]
        for number, line in enumerate(lines or ["none"]):
            say(indent + ("" if number else name.replace("_", " ").capitalize()).ljust(width) + line)


def show_table(heading: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [[name.upper() for name in heading], *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def by_host(problems: Mapping[str, str]) -> str:
    return "\n".join(text if host == "localhost" else f"{host}: {text}" for host, text in sorted(problems.items()))


def raise_for(problems: Mapping[str, str]) -> None:
    if problems:
        raise FleetError(by_host(problems))


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise FleetError(f"{question} There is no terminal to ask on, so nothing was done. Add --yes to go ahead.")
    if not click.confirm(printable_lines(question), err=True):
        raise FleetError("Nothing was done.")
