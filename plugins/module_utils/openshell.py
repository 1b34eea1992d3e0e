"""The runner that owns every `openshell` call."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import FleetError
from .process import DEFAULT_TIMEOUT, Outcome, run
from .records import LOCK_TIMEOUT, Record, locked, own_dir

PAGE = 1000


@dataclass(frozen=True)
class OpenShell:
    """The CLI, aimed at one workspace of one gateway."""

    executable: str = "openshell"
    gateway: str = "openshell"
    workspace: str = "default"
    timeout: float = DEFAULT_TIMEOUT

    def argv(self, *args: str) -> list[str]:
        return [self.executable, "-g", self.gateway, "--workspace", self.workspace, *args]

    def call(
        self, *args: str, secrets: Mapping[str, str] | None = None, stdin: bytes = b"", timeout: float | None = None
    ) -> Outcome:
        """Run a command. Secrets go in its environment; the caller judges the exit code."""
        outcome = run(
            self.argv(*args),
            env={**clean_environment(), **(secrets or {})},
            stdin=stdin,
            timeout=timeout or self.timeout,
        )
        # From 2.22 on, Ansible masks a secret only where it shows one, and not in a registered result.
        for secret in map(str.encode, filter(None, (secrets or {}).values())):
            stdout, stderr = (said.replace(secret, b"********") for said in (outcome.stdout, outcome.stderr))
            outcome = Outcome(outcome.argv, outcome.rc, stdout, stderr)
        return outcome

    def must(self, *args: str, secrets: Mapping[str, str] | None = None, timeout: float | None = None) -> Outcome:
        return self.checked(self.call(*args, secrets=secrets, timeout=timeout))

    def checked(self, outcome: Outcome) -> Outcome:
        if outcome.rc and "transport error" in outcome.message:
            return outcome.check(f"The gateway {self.gateway!r} does not answer. Start it, then run again.")
        if outcome.rc and "Unknown gateway" in outcome.message:
            return outcome.check("Register the gateway for this user, or run as the user who has it.")
        return outcome.check()

    def list(self, kind: str, *fields: str) -> list[dict[str, Any]]:
        """Every sandbox, provider or workspace, each with a name and `fields`. A missing workspace holds nothing."""
        items: list[dict[str, Any]] = []
        while True:
            outcome = self.call(kind, "list", "-o", "json", "--limit", str(PAGE), "--offset", str(len(items)))
            if outcome.rc and self.lacks_workspace(outcome.message):
                return []
            page = self.checked(outcome).json(list)
            if not all(isinstance(item, dict) and {"name", *fields} <= item.keys() for item in page):
                raise outcome.unreadable()
            items += page
            if len(page) < PAGE:
                return items

    def document(self, *args: str, fields: Sequence[str]) -> dict[str, Any]:
        """A command's JSON object, which must have `fields`."""
        outcome = self.must(*args)
        document = outcome.json(dict)
        if not set(fields) <= document.keys():
            raise outcome.unreadable()
        return document

    def lacks_workspace(self, message: str) -> bool:
        return f"workspace '{self.workspace}' not found" in message

    def version(self) -> str:
        """The gateway's version. `status` exits 0 in most kinds of trouble, so its fields are what counts."""
        status = self.document("status", "-o", "json", fields=["status"])
        authentication = status.get("authentication", {}).get("status")
        if status["status"] != "connected" or authentication == "failed" or "version" not in status:
            raise FleetError(
                f"The gateway {self.gateway!r} is not usable: status {status['status']}, authentication "
                f"{authentication}. {status.get('error', '')} Start it or register it again, then run again."
            )
        return str(status["version"])

    def execute(
        self, sandbox: str, command: Sequence[str], *options: str, timeout: int = 60, stdin: bytes = b""
    ) -> Outcome:
        """Run a command in a sandbox. Its exit code is 124 if it ran out of time."""
        return self.call(
            *("sandbox", "exec", "-n", sandbox, "--no-tty", "--timeout", str(timeout), *options, "--", *command),
            stdin=stdin,
            timeout=timeout + 15,
        )

    def state_dir(self, *parts: str) -> Path:
        return own_dir(self.gateway, self.workspace, *parts)

    def record(self, *parts: str) -> Record:
        return Record(self.state_dir(*parts).with_suffix(Path(parts[-1]).suffix + ".json"))

    def lock(self, timeout: float = LOCK_TIMEOUT) -> AbstractContextManager[None]:
        """Keeps two runs from changing this workspace at once."""
        return locked(own_dir(self.gateway, f"{self.workspace}.lock"), timeout)


def clean_environment() -> dict[str, str]:
    """This process's environment, less what would aim the CLI elsewhere or make it wrap its errors."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("OPENSHELL_")}
    return {**kept, "NO_GRAPHICS": "1", "NO_COLOR": "1"}


@contextmanager
def json_file(document: Mapping[str, Any]) -> Iterator[str]:
    """A policy or profile as a file that the CLI can read."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
        json.dump(document, file, ensure_ascii=False)
        file.flush()
        yield file.name
