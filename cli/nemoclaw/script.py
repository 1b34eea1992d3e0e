"""Runs the collection's own steps against runners that write each call down as shell, and carry none out."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.openshell import OpenShell
from ansible_collections.nemoclaw.fleet.plugins.module_utils.process import Outcome
from ansible_collections.nemoclaw.fleet.plugins.module_utils.runtime import Runtime

# Where a value is known only when the script runs, the steps are given this text, with a shell variable's name.
_LATER = re.compile(r"@@later:(\w+)@@")
_WIDTH = 100


def later(variable: str) -> str:
    return f"@@later:{variable}@@"


@dataclass
class Script:
    lines: list[str] = field(default_factory=list)

    def comment(self, text: str) -> None:
        self.lines += ["", *(f"# {line}" for line in text.splitlines())]

    def command(self, argv: Sequence[str], stdin: str = "", variables: Mapping[str, str] | None = None) -> None:
        """`stdin` is JSON, so none of its lines can end the here-document."""
        words = [f'{name}="{_expanding(value)}"' for name, value in (variables or {}).items()]
        rows = [""]
        for word in words + [shlex.quote(word) for word in argv]:
            if len(rows[-1]) + len(word) > _WIDTH and rows[-1].strip():
                rows.append("   ")
            rows[-1] += f" {word}" if rows[-1] else word
        self.lines.append(" \\\n".join(rows) + (f" <<END\n{_expanding(stdin)}\nEND" if stdin else ""))

    @property
    def text(self) -> str:
        """In a subshell, so that a failure ends the script and not the terminal that it was pasted into."""
        return "\n".join(["(", "set -e", *self.lines, ") </dev/null"])


def _expanding(text: str) -> str:
    return _LATER.sub(r"${\1}", re.sub(r"[\\$`]", r"\\\g<0>", text))


@dataclass(frozen=True, kw_only=True)
class WrittenOpenShell(OpenShell):
    script: Script

    def argv(self, *args: str) -> list[str]:
        """For whichever gateway is selected where the script runs."""
        return ["openshell", "--workspace", self.workspace, *args]

    def call(
        self, *args: str, secrets: Mapping[str, str] | None = None, stdin: bytes = b"", timeout: float | None = None
    ) -> Outcome:
        words, text = list(args), stdin.decode()
        if "--policy" in words:
            place = words.index("--policy") + 1
            text, words[place] = json.dumps(json.loads(Path(words[place]).read_text()), indent=1), "/dev/stdin"
        self.script.command(self.argv(*words), text, secrets)
        return Outcome(args, 0, b"", b"")

    def list(self, kind: str, *fields: str) -> list[dict[str, Any]]:
        return []


@dataclass(frozen=True, kw_only=True)
class WrittenRuntime(Runtime):
    script: Script

    def run(self, *args: str, stdin: bytes = b"", **_: Any) -> Outcome:
        self.script.command([self.name, *args], stdin.decode())
        return Outcome(args, 0, b"", b"")


@dataclass(frozen=True, kw_only=True)
class WrittenAgent(Agent):
    script: Script

    @property
    def cli(self) -> OpenShell:
        return WrittenOpenShell(workspace=self.spec["workspace"], script=self.script)

    @property
    def runtime(self) -> Runtime:
        return WrittenRuntime(self.host["runtime"], script=self.script)
