"""What a check found, and where."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple, Union

from ..errors import FleetError
from ..printable import spelled_out

Location = tuple[Union[str, int], ...]
MOST_SHOWN = 200


class Severity(Enum):
    ERROR = "error"
    # An error, except in the baseline of a blueprint in NemoClaw's own format, whose releases have these.
    INHERITED = "inherited"
    WARNING = "warning"


class Fault(NamedTuple):
    """`message` names the cause and the remedy. `other` is the second party to a clash."""

    at: Location
    message: str
    severity: Severity = Severity.ERROR
    other: Location = ()

    def within(self, at: Location) -> bool:
        return self.at[: len(at)] == at


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 100 else f"{text[:97]}..."


def describe(at: Location) -> str:
    """A location in words, such as `rule pypi, endpoints[0].port`."""
    rule = ""
    if len(at) > 1 and at[0] == "network_policies":
        rule, at = f"rule {at[1]}", at[2:]
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in at)[1:]
    return spelled_out(", ".join(part for part in (rule, field) if part)[:300]) or "top level"


class RefusedError(FleetError):
    """Lists every problem at once, so that they can all be mended before the next run."""

    def __init__(self, what: str, problems: list[str]) -> None:
        self.problems = problems
        more = [f"... and {len(problems) - MOST_SHOWN} more."] if len(problems) > MOST_SHOWN else []
        heading = f"{what} cannot be used. Mend the following, then run again."
        super().__init__("\n".join([heading, *problems[:MOST_SHOWN], *more]))


def refuse(what: str, problems: Iterable[str]) -> None:
    if lines := list(dict.fromkeys(problems)):
        raise RefusedError(what, lines)
