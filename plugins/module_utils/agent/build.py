"""What a sandbox is made from, and the making of one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..account import find_account
from ..errors import FleetError
from ..resources.confinement import network_only
from ..resources.sandbox import Sandbox, differing_settings, settled_sandbox
from .agent import Agent, plain
from .container_io import agents_user
from .lease import release_lease
from .quarantine import cut_off


@dataclass(frozen=True)
class Build:
    """All that it takes to make the same sandbox again."""

    settings: dict[str, Any]
    image_id: str

    @classmethod
    def wanted(cls, agent: Agent) -> Build:
        reference = agent.spec["image"]["reference"]
        image = agent.runtime.inspect("image", reference)
        if image is None:
            raise FleetError(f"The image {reference} is not on this host. Run the playbook again to get it.")
        return cls(plain(agent.settings), image["Id"])

    def image(self, agent: Agent) -> str:
        """The image's name, unless that has come to mean another image."""
        named = agent.runtime.inspect("image", self.settings["image"])
        if named and (named["Id"] == self.image_id or not agent.runtime.inspect("image", self.image_id)):
            return str(self.settings["image"])
        return self.image_id if ":" in self.image_id else f"sha256:{self.image_id}"

    def check(self, agent: Agent) -> None:
        """Refuse an image that cannot run, or whose user could read the gateway's key, which Docker mounts."""
        user = self.settings["confinement"].get("process", {}).get("run_as_user")
        outcome = agent.runtime.throwaway(self.image(agent), {}, "id", "-u", user=user and str(user))
        uid = outcome.check(f"The image {self.settings['image']} cannot run. Mend it, then run again.").text.strip()
        if not uid.isdecimal():
            raise outcome.unreadable()
        owner = find_account(agent.host["user"])
        if agent.host["runtime"] == "docker" and owner and int(uid) == owner.uid:
            raise FleetError(
                f"The agent would run with UID {uid}, as {owner.name} does, and could read the gateway's client key. "
                "Use an image whose user has a UID that no account on the host has."
            )

    def make(self, agent: Agent) -> None:
        image = self.image(agent)
        used = agent.record("made").load() or agent.record("replacement").load()
        agent.record("made").save(vars(self))
        if used:
            release_lease(agent, image, agents_user(agent, image))
        policy = {**network_only(agent.spec["policy"]), **self.settings["confinement"]}
        _respect_quarantine(agent)
        Sandbox(agent.cli, agent.name, settings=self.settings, policy=policy, attach=agent.attached).create(image)
        _respect_quarantine(agent)
        sandbox = settled_sandbox(agent.cli, agent.name)
        if sandbox is None or differing_settings(sandbox, self.settings):
            raise FleetError(f"OpenShell reported the sandbox {agent.name} created, but it is not there. Run again.")


def _respect_quarantine(agent: Agent) -> None:
    """A quarantine waits for no lock, and one that comes between two sandboxes finds nothing to cut off."""
    if agent.state == "quarantined":
        cut_off(agent)
        raise FleetError(f"{agent.name} was quarantined while its sandbox was being made, so that waits for the lift.")


def as_made(agent: Agent, sandbox: dict[str, Any] | None) -> Build | None:
    """What the present sandbox was made from, if that is known, so that a crash is no way round the opt-in."""
    made = agent.record("made").load()
    if made and not (sandbox and differing_settings(sandbox, made["settings"])):
        return Build(**made)
    return None if sandbox and differing_settings(sandbox, agent.settings) else Build.wanted(agent)
