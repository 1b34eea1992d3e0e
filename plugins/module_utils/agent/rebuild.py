"""Makes an agent's sandbox, and swaps one for another under a journal, so that any later run can finish the job."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..account import find_account
from ..errors import FleetError
from ..resources.confinement import network_only
from ..resources.sandbox import Sandbox, differing_settings, settled_sandbox
from .agent import Agent, plain
from .backup import restore_rest, restore_state, take_backup
from .key import revocation_record
from .lease import release_lease
from .turn import wait_until_ready
from .verification import trial_turn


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


def create(agent: Agent, build: Build) -> None:
    build.check(agent)
    _make(agent, build)


def _make(agent: Agent, build: Build) -> None:
    image = build.image(agent)
    if agent.record("made").load():
        release_lease(agent, image)
    agent.record("made").save(vars(build))
    policy = {**network_only(agent.spec["policy"]), **build.settings["confinement"]}
    Sandbox(agent.cli, agent.name, settings=build.settings, policy=policy).create(image)


def halt(agent: Agent) -> None:
    """End every process of the sandbox, in whatever phase it is, and keep its files."""
    sandbox = settled_sandbox(agent.cli, agent.name)
    if sandbox and sandbox["phase"] == "Ready":
        Sandbox(agent.cli, agent.name).stop()
    container = agent.runtime.container(sandbox) if sandbox else None
    if container and container.running:
        agent.runtime.run("stop", container.id).check()


def rebuild(agent: Agent, sandbox: dict[str, Any], old: Build | None, new: Build | None) -> None:
    """Replace `sandbox`, which was made from `old`. Nothing is deleted before a verified backup exists."""
    if new is None:
        raise FleetError(
            f"The sandbox {agent.name} is in Error, and the record of how it was made is gone. "
            "Set nemoclaw_replace=when_needed to rebuild it from today's settings, with its files."
        )
    new.check(agent)
    halt(agent)
    try:
        backup = take_backup(agent, "replace" if sandbox["phase"] != "Error" else "repair")
    except (FleetError, OSError):
        if sandbox["phase"] == "Ready":
            Sandbox(agent.cli, agent.name).start()
        raise
    fallback = vars(old) if old and old != new else None
    agent.record("replacement").save(
        {"of": sandbox["id"], "backup": str(backup), "build": vars(new), "fallback": fallback}
    )
    Sandbox(agent.cli, agent.name).delete()
    finish_rebuild(agent)


def finish_rebuild(agent: Agent) -> None:
    """Carry the journal's replacement to its end: the new sandbox, or else the old one as it was."""
    record = agent.record("replacement")
    journal = record.load()
    sandbox = settled_sandbox(agent.cli, agent.name)
    if sandbox and sandbox["id"] == journal["of"]:
        record.delete()  # Nothing was deleted, and the sandbox may have worked on since the backup.
        return
    try:
        _install(agent, journal)
    except FleetError as error:
        if not journal["fallback"]:
            raise FleetError(
                f"{error}\nThe agent's files are safe in {journal['backup']}; the next run goes on from here."
            ) from error
        record.save({**journal, "build": journal["fallback"], "fallback": None, "filled": None, "failure": str(error)})
        finish_rebuild(agent)
    record.delete()
    if "failure" in journal:
        raise FleetError(f"The new sandbox failed, so the old one is back, with its files. {journal['failure']}")


def _install(agent: Agent, journal: dict[str, Any]) -> None:
    record, build, backup = agent.record("replacement"), Build(**journal["build"]), Path(journal["backup"])
    sandbox = settled_sandbox(agent.cli, agent.name)
    usable = sandbox and sandbox["phase"] != "Error" and sandbox["id"] == journal.get("filled")
    if not usable:
        if sandbox and sandbox["id"] == journal.get("filled"):
            backup = take_backup(agent, "repair")  # It had its files, and may have worked on them.
            journal["backup"] = str(backup)
            record.save(journal)
        _discard(agent)
        if "failure" in journal:
            restore_state(agent, backup, build.image(agent))  # The new OpenClaw may have migrated it.
        _make(agent, build)
        restore_rest(agent, backup)
        sandbox = settled_sandbox(agent.cli, agent.name)
        if sandbox is None or differing_settings(sandbox, build.settings):
            raise FleetError(f"OpenShell reported the sandbox {agent.name} created, but it is not there.")
        record.save({**journal, "filled": sandbox["id"]})
    elif sandbox and sandbox["phase"] == "Stopped":
        Sandbox(agent.cli, agent.name).start()
    # Only a sandbox that has a fallback is on trial. Otherwise Verify has the last word, as it does on any run.
    if journal["fallback"]:
        wait_until_ready(agent)
        if not revocation_record(agent).load():
            trial_turn(agent)


def _discard(agent: Agent) -> None:
    if settled_sandbox(agent.cli, agent.name):
        halt(agent)
        Sandbox(agent.cli, agent.name).delete()
