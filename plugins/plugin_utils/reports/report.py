"""What every fleet report is made from, and of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ...module_utils.errors import FleetError
from ...module_utils.printable import printable

FORMAT = 1
Data = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """One host's result. With an `error` it has no agents."""

    host: str
    agents: list[Data] = field(default_factory=list)
    error: str | None = None
    reached: bool = True
    passed_over: list[str] = field(default_factory=list)
    scope: object = None  # Which machine was asked, and about which agents.

    @classmethod
    def of(cls, host: str, result: Data, scope: object = None) -> Answer:
        if "agents" in result:
            return cls(host, list(result["agents"]), passed_over=list(result.get("passed_over", [])), scope=scope)
        error = printable(" ".join(str(result.get("msg", "An earlier task failed.")).split()))
        return cls(host, error=error, reached=not result.get("unreachable"), scope=scope)

    def label(self, agent: Data) -> str:
        """The host's name is enough where it has one agent."""
        if len(self.agents) == 1:
            return self.host
        return "/".join([self.host, agent["user"], agent["workspace"], agent["name"]])

    def place(self, agent: Data) -> Data:
        return {"host": self.host, "agent": self.label(agent), "sandbox": agent["name"]}

    @property
    def trouble(self) -> str | None:
        """Why some or all of this host's agents gave no answer."""
        if self.error:
            return self.error if self.reached else f"Not reached: {self.error}"
        return " ".join(f"{one['name']}: {one['error']}" for one in self.agents if "error" in one) or None


@dataclass
class Report:
    data: Data
    lines: list[str]
    failures: dict[str, str] = field(default_factory=dict)  # By host.
    refusal: str | None = None  # A failure that is no one host's.
    files: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.data = {"format": FORMAT, **self.data}

    @property
    def text(self) -> str:
        return "\n".join(printable(line) for line in self.lines).strip("\n")


def troubles(answers: Iterable[Answer]) -> dict[str, str]:
    return {answer.host: answer.trouble for answer in answers if answer.trouble}


def section(title: str, lines: Iterable[str]) -> list[str]:
    """Nothing at all if there are no lines."""
    body = [f"  {line}" for line in lines]
    return ["", title, *body] if body else []


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], widest: int = 60) -> list[str]:
    """A longer cell is shown whole, and only pushes its own row out of line."""
    cells = [[printable(cell) for cell in row] for row in [headings, *rows]]
    widths = [min(max(map(len, column)), widest) for column in zip(*cells, strict=True)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]
    return lines if len(lines) > 1 else []


def some(names: Sequence[str]) -> str:
    most = 6
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def age(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit}"
    return f"{max(0, int(seconds))} s"


def filtered(data: Data, query: str | None) -> Any:
    if not query:
        return data
    try:
        import jmespath
    except ImportError as error:
        raise FleetError("nemoclaw_query needs jmespath on the controller. Run `pip install jmespath`.") from error
    try:
        return jmespath.search(query, data)
    except jmespath.exceptions.JMESPathError as error:
        raise FleetError(f"nemoclaw_query is not a JMESPath query that fits this report: {error}") from error
