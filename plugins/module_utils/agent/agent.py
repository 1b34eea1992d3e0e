"""One agent on one host: its names, its records, and the resources that its spec describes."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..openshell import OpenShell
from ..records import Record
from ..resources.approvals import Terms
from ..resources.confinement import confinement, network_only
from ..resources.forward import Forward, unit_word
from ..resources.policy import Policy
from ..resources.provider import Provider, Secret
from ..resources.route import Route
from ..runtime import Runtime

STATE_PATH = "/sandbox/.openclaw"
CONFIG_PATH = "/etc/openclaw"
TRUST_PATH = "/etc/ssl/certs"
MOUNTS = {"state": STATE_PATH, "config": CONFIG_PATH, "log": "/var/log", "trust": TRUST_PATH}
READ_ONLY = ("config", "trust")


@dataclass(frozen=True)
class Agent:
    """`host` is the host's layout and `spec` the resolved blueprint. Both are plain data, free of secrets."""

    host: dict[str, Any]
    spec: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.spec["name"])

    @property
    def cli(self) -> OpenShell:
        return OpenShell(self.host["cli"], self.host["gateway"], self.spec["workspace"], self.spec["call_timeout"])

    @property
    def runtime(self) -> Runtime:
        return Runtime(self.host["runtime"])

    @property
    def key(self) -> str:
        """Names this agent among all on the host, in units and volumes."""
        return ".".join([unit_word(self.host["user"]), self.spec["workspace"], self.name])

    @property
    def volumes(self) -> dict[str, str]:
        return {use: f"nemoclaw.{self.key}.{use}" for use in MOUNTS if use != "trust" or self.spec["ca"]}

    def record(self, name: str) -> Record:
        """One of the owner's private records. Use it only while acting as the owner."""
        return self.cli.record("sandboxes", self.name, name)

    def root_record(self, name: str) -> Record:
        """A record that only root can change, and anyone can read."""
        folder = Path(self.host["state_dir"], "agents", self.host["user"], self.spec["workspace"], self.name)
        return Record(folder / f"{name}.json", mode=0o644)

    @property
    def state(self) -> str:
        """The state to hold. A recorded quarantine beats whatever the spec says."""
        return "quarantined" if self.root_record("quarantine").load() else str(self.spec["state"])

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that OpenShell fixes when it creates the sandbox."""
        mounts = [
            {"type": "volume", "source": volume, "target": MOUNTS[use], "read_only": use in READ_ONLY}
            for use, volume in self.volumes.items()
        ]
        sandbox = self.spec["sandbox"]
        return {
            "image": self.spec["image"]["reference"],
            **{name: sandbox[name] for name in ("command", "env", "cpu", "memory")},
            "driver_config": {self.host["runtime"]: {"mounts": mounts + sandbox["mounts"]}},
            "confinement": confinement(self.spec["policy"]),
        }

    @property
    def attached(self) -> list[str]:
        """The providers whose placeholders the sandbox gets."""
        return [self.spec["telegram"]["provider"]] if self.spec["telegram"] else []

    @property
    def terms(self) -> Terms:
        approvals = self.spec["approvals"]
        granted = self.root_record("granted").load().get("at", {}) if approvals["mode"] == "managed" else None
        return Terms(never_allow=approvals["never_allow"], only=granted)

    @property
    def approval_mode(self) -> str:
        return "auto" if self.spec["approvals"]["mode"] == "auto" else "manual"

    def live_policy(self) -> dict[str, Any]:
        """The spec's network rules, in the confinement that the present sandbox was made with."""
        made = self.record("made").load()
        fixed = made["settings"]["confinement"] if made else confinement(self.spec["policy"])
        return {**network_only(self.spec["policy"]), **fixed}

    def policy(self, sandbox: dict[str, Any]) -> Policy:
        lifetime = self.spec["approvals"]["lifetime"]
        return Policy(self.cli, sandbox, self.live_policy(), lifetime, self.terms, self.runtime)

    def provider(self, key: Secret | None = None) -> Provider:
        wanted = self.spec["provider"]
        credentials = {wanted["credential"]: key} if key else None
        return Provider(self.cli, wanted["name"], wanted["type"], credentials, wanted["config"])

    @property
    def route(self) -> Route:
        return Route(
            self.cli, self.spec["provider"]["name"], self.spec["route"]["model"], self.spec["route"]["timeout"]
        )

    @property
    def forward(self) -> Forward:
        return Forward(
            self.cli,
            self.name,
            self.host["user"],
            port=self.spec["dashboard"]["port"],
            target_port=self.spec["dashboard"]["target_port"],
            after=self.host["gateway_unit"],
            unit_dir=self.host["unit_dir"],
            state={"running": "present", "absent": "absent"}.get(self.state, "stopped"),
        )


def recorded_agents(
    state_dir: str, user: str | None = None, workspace: str | None = None, name: str | None = None
) -> list[Agent]:
    """The agents that have been onboarded on this host, as they were last declared."""
    paths = sorted(Path(state_dir, "agents").glob("*/*/*/agent.json"))
    chosen = [
        path
        for path in paths
        if all(wanted in (None, part) for wanted, part in zip((user, workspace, name), path.parts[-4:-1]))
    ]
    return [Agent(**Record(path).load()) for path in chosen]


def plain(value: Any) -> Any:
    """A value as it will read back from a record."""
    return json.loads(json.dumps(value))
