"""A sandbox. OpenShell hides what it was made from, so each setting's hash is kept in a label."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Optional

from ..errors import FleetError
from ..openshell import OpenShell, json_file
from ..process import wait_for
from ..records import fingerprint
from ..resource import Change, Resource

LiveSandbox = Optional[dict[str, Any]]
LABEL = "nemoclaw-"
SETTINGS = ("image", "command", "env", "cpu", "memory", "providers", "labels", "driver_config")
SETTLED = ("Ready", "Stopped", "Error")
LIFECYCLE_TIMEOUT = 330


def list_sandboxes(cli: OpenShell) -> list[dict[str, Any]]:
    return cli.list("sandbox", "id", "workspace", "phase")


def find_sandbox(cli: OpenShell, name: str) -> LiveSandbox:
    return next((one for one in list_sandboxes(cli) if one["name"] == name), None)


def settled_sandbox(cli: OpenShell, name: str) -> LiveSandbox:
    """The sandbox once it has finished starting, stopping or being deleted."""
    live: LiveSandbox = None

    def settled() -> bool:
        nonlocal live
        live = find_sandbox(cli, name)
        return live is None or live["phase"] in SETTLED

    if not wait_for(settled, 2 * cli.timeout, interval=0.5):
        raise FleetError(
            f"The sandbox {name} stays in the phase {live and live['phase']}. "
            f"See `openshell logs {name} --workspace {cli.workspace}`, then run again."
        )
    return live


def differing_settings(live: dict[str, Any], settings: dict[str, Any]) -> list[str]:
    labels = live.get("labels") or {}
    return [name for name, value in settings.items() if labels.get(LABEL + name, "") != _mark(value)]


def _mark(value: Any) -> str:
    return fingerprint(value) if value else ""


@dataclass
class Sandbox(Resource[LiveSandbox]):
    """`settings` holds only what is to be compared; `policy` is used when the sandbox is created."""

    cli: OpenShell
    name: str
    state: str = "started"
    settings: dict[str, Any] = field(default_factory=dict)
    policy: dict[str, Any] | None = None
    discard_files: bool = False
    attach: Sequence[str] = ()  # Providers to start with that may later be attached and detached live.

    def read(self) -> LiveSandbox:
        return settled_sandbox(self.cli, self.name)

    def compare(self, live: LiveSandbox) -> Change | None:
        before = live and {"name": self.name, "phase": live["phase"]}
        after = {"name": self.name, "phase": "Stopped" if self.state == "stopped" else "Ready"}
        if self.state == "absent":
            return self._destructive("remove", "is to be removed", before, None) if live else None
        if live is None:
            return self._buildable(Change("sandbox", "create", None, {**after, **self.settings}))
        if differing := differing_settings(live, self.settings):
            after.update({name: self.settings[name] for name in differing})
            reason = f"was made with another {', '.join(differing)}, which OpenShell cannot change"
            return self._buildable(self._destructive("replace", reason, before, after))
        if live["phase"] == "Error":
            return self._buildable(self._destructive("replace", "is in Error, which nothing revives", before, after))
        if before == after:
            return None
        return Change("sandbox", "stop" if self.state == "stopped" else "start", before, after)

    def _destructive(self, action: str, reason: str, before: Any, after: Any) -> Change:
        if not self.discard_files:
            raise FleetError(
                f"The sandbox {self.name} {reason}. Deleting it discards every file that is not on a volume. "
                "Save what you need, then set `discard_files: true`."
            )
        return Change("sandbox", action, before, after)

    def _buildable(self, change: Change) -> Change:
        if not self.settings.get("image"):
            raise FleetError(f"The sandbox {self.name} has to be created. Give its `image`.")
        return change

    def apply(self, live: LiveSandbox, change: Change) -> None:
        if change.action in ("create", "replace"):
            self._check_providers()
        if change.action in ("remove", "replace"):
            self.delete()
        if change.action in ("create", "replace"):
            self.create()
        if change.action == "start":
            self.start()
        elif self.state == "stopped":
            self.stop()

    def _check_providers(self) -> None:
        # The CLI would pass over a missing provider in silence if its name is also a type's.
        wanted = set(self.settings.get("providers") or ())
        if wanted and (missing := wanted - {one["name"] for one in self.cli.list("provider")}):
            raise FleetError(f"There is no provider {', '.join(sorted(missing))}. Create it first.")

    def create(self, image: str | None = None) -> None:
        """`image` is another name, such as the id, for the image in the settings."""
        settings = self.settings
        labels = {LABEL + name: _mark(value) for name, value in settings.items() if value}
        options = [
            "--name",
            self.name,
            "--from",
            image or settings["image"],
            "--no-auto-providers",
            "--detach",
            "--no-tty",
        ]
        options += [f"--label={name}={value}" for name, value in {**(settings.get("labels") or {}), **labels}.items()]
        options += [f"--env={name}={value}" for name, value in (settings.get("env") or {}).items()]
        options += [f"--provider={name}" for name in [*(settings.get("providers") or ()), *self.attach]]
        options += [f"--{limit}={settings[limit]}" for limit in ("cpu", "memory") if settings.get(limit)]
        if settings.get("driver_config"):
            options += ["--driver-config-json", json.dumps(settings["driver_config"])]
        command = ["--", *settings["command"]] if settings.get("command") else []
        if self.policy is None:
            self.cli.must("sandbox", "create", *options, *command, timeout=LIFECYCLE_TIMEOUT)
            return
        with json_file(self.policy) as path:
            self.cli.must("sandbox", "create", *options, "--policy", path, *command, timeout=LIFECYCLE_TIMEOUT)

    def start(self) -> None:
        self.cli.must("sandbox", "start", self.name, timeout=LIFECYCLE_TIMEOUT)

    def stop(self) -> None:
        self.cli.must("sandbox", "stop", self.name, timeout=LIFECYCLE_TIMEOUT)

    def delete(self) -> None:
        self.cli.must("sandbox", "delete", self.name, timeout=LIFECYCLE_TIMEOUT)
        if not wait_for(lambda: find_sandbox(self.cli, self.name) is None, self.cli.timeout):
            raise FleetError(f"The sandbox {self.name} is still there after its deletion. See the gateway's log.")
