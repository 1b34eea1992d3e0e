"""The steps of a migration. Each can be run again, and the host's own files are only ever read. Use it as the owner."""

from __future__ import annotations

import os
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..agent.agent import STATE_PATH, Agent
from ..agent.backup import take_backup
from ..agent.container_io import agents_ids, listing, streaming
from ..agent.halt import halt
from ..agent.key import revocation_record
from ..agent.pause import files_lock
from ..errors import FleetError
from ..printable import printable
from ..records import Record, own_dir
from ..resources.copy import checksum
from ..resources.provider import Provider, Secret
from ..resources.workspace import Workspace
from ..runtime import beside
from . import conversations
from .cargo import Cargo
from .credentials import Credentials, ModelProvider
from .install import DATABASE, Install
from .service import Service
from .snapshot import take_snapshot

PARKED, MIGRATED, RETURNED, EJECTED = "parked", "migrated", "returned", "ejected"
SEAL = ".nemoclaw-migration"
_REPLACE = 'cd "$1" && owner=$2 && shift 2 && rm -rf -- "$@" && tar -xpf - && chown -hR "$owner" . && sync'


def journal(agent: Agent) -> Record:
    """Beside the snapshots, so that it outlasts a removal of the agent."""
    return Record(snapshot_folder(agent) / "migration.json")


def holds_migrated_files(agent: Agent, noted: dict[str, Any]) -> bool:
    """Not once the agent has been removed, made anew, or restored to a time before the migration."""
    volume, made = agent.volumes["state"], agent.record("made").load()
    if not (agent.root_record("agent").load() and made and agent.runtime.inspect("volume", volume)):
        return False
    read = ["sh", "-c", 'if [ -f "$0" ]; then head -c 100 "$0"; fi', f"/mnt/{SEAL}"]
    outcome = agent.runtime.throwaway(made["image_id"], {volume: "/mnt:ro"}, *read)
    return bool(outcome.check("The agent's files cannot be read. Onboard it, then run again.").text == noted["seal"])


def snapshot_folder(agent: Agent) -> Path:
    return own_dir("snapshots", agent.spec["workspace"], agent.name)


@dataclass(frozen=True)
class Migration:
    agent: Agent
    source: str

    @property
    def install(self) -> Install:
        return Install.read(self.source)

    def survey(self, overwrite: bool) -> dict[str, Any]:
        """Writes nothing, and raises for whatever would stop the migration later."""
        noted, install = journal(self.agent).load(), self.install
        stage = noted.get("stage")
        if stage in (PARKED, MIGRATED) and noted["source"] != str(install.state):
            raise FleetError(f"{self.agent.name} is the migration of {noted['source']}. Eject that one first.")
        if stage == MIGRATED and holds_migrated_files(self.agent, noted):
            return {"migrated": True, "providers": [], "inference": noted["inference"], "report": noted["report"]}
        self._refuse_unsafe(install, stage, overwrite)
        Service(install).refuse_other_processes()
        cargo, credentials = Cargo.of(install), Credentials.read(install)
        primary, inference = _primary(install, credentials)
        providers = {one.name: one for one in [*credentials.providers, *([primary] if primary else [])]}.values()
        usable = [one for one in providers if one.profile and one.key]
        report = {
            "from": str(install.state),
            "carried": cargo.summary(),
            "keys_to_the_gateway": [],  # The controller, which has the blueprint, decides.
            "not_carried": [printable(line) for line in [*filter(None, map(_why_not, providers)), *cargo.left]],
        }
        # An agent that someone declared keeps its model. One that a migration made has the host's.
        declared = self.agent.root_record("agent").load() and not noted.get("inference")
        return {
            "migrated": False,
            "declared": bool(declared),
            "providers": [{"name": one.name, "profile": one.profile, "endpoint": one.endpoint} for one in usable],
            "inference": {} if declared else inference,
            "report": report,
        }

    def _refuse_unsafe(self, install: Install, stage: str | None, overwrite: bool) -> None:
        agent, declared = self.agent, self.agent.root_record("agent").load()
        if agent.state == "quarantined":
            raise FleetError(f"{agent.name} is quarantined. Nothing goes into it until that is lifted.")
        if agent.state != "running":
            raise FleetError(f"A migration starts the agent, and nemoclaw_state is {agent.state}. Set it to running.")
        if stage == RETURNED:
            raise FleetError(f"An eject of {agent.name} was interrupted. Run it again first.")
        if declared and stage != PARKED and not overwrite:
            raise FleetError(
                f"The agent {agent.name} exists already, and the host's conversations and workspace would replace "
                "its own. To go ahead, after a backup of it, set nemoclaw_migrate_overwrite=true (--force)."
            )
        theirs, ours = str(install.setting("meta.lastTouchedVersion") or ""), agent.spec["blueprint"]["openclaw"]
        if theirs and ours and theirs.partition("-")[0] != ours.partition("-")[0]:
            raise _other_version(
                f"The host's config is that of OpenClaw {printable(theirs)}, and the sandbox has {ours}"
            )

    def store_keys(self, providers: dict[str, dict[str, Any]]) -> bool:
        """`providers` has a spec's `provider` for each of the install's. A key that the gateway has already stays."""
        cli, credentials = self.agent.cli, Credentials.read(self.install)
        if revocation_record(self.agent).load():
            raise FleetError("This host's keys were revoked. Lift that with nemoclaw_api_key before you migrate.")
        noted, verified = journal(self.agent).load(), self.agent.record("verified")
        ours = noted.get("stage") == PARKED and noted["inference"]  # A migration that failed, perhaps on its key.
        with cli.lock():
            changed = bool(Workspace(cli).converge()[0])
            for name, wanted in providers.items():
                key = {wanted["credential"]: Secret.of(str(credentials.provider(name).key))}
                provider = Provider(cli, wanted["name"], wanted["type"], key, wanted["config"])
                live = provider.read()
                if live is None or (ours and not verified.load().get("grounds")):
                    change, stored = provider.converge()
                    changed |= bool(change)
                    # It has served the host's OpenClaw, so a key in the controller's environment must not replace it.
                    known = verified.load()
                    proven = {stored.id: stored.version} if stored else {}
                    verified.save({**known, "keys": {**known.get("keys", {}), **proven}})
        return changed

    def park(self, inference: dict[str, Any], report: dict[str, Any]) -> str:
        """Stop the host's gateway, and take the snapshot."""
        install, noted = self.install, journal(self.agent).load()
        service = Service(install)
        before = noted["service"] if noted.get("stage") in (PARKED, MIGRATED) else service.read()
        entry = {"stage": PARKED, "source": str(install.state), "service": before, "inference": inference}
        journal(self.agent).save(entry)
        service.turn_off()
        snapshot = str(take_snapshot(install, snapshot_folder(self.agent), "migrate"))
        journal(self.agent).save({**entry, "report": {**report, "snapshot": snapshot}})
        return snapshot

    def carry(self) -> dict[str, Any]:
        """Leaves the sandbox stopped."""
        agent, install, noted = self.agent, self.install, journal(self.agent).load()
        Service(install).turn_off()
        with agent.cli.lock(), files_lock(agent), tempfile.TemporaryDirectory(dir=snapshot_folder(agent)) as scratch:
            cargo, cleaned = Cargo.of(install), Path(scratch, "conversations")
            with conversations.opened(install.database) as database:
                self._check_schema(conversations.schema(database))
                mark = conversations.mark(database)
                conversations.save(database, cleaned)
            sums = {name: checksum(path) for name, path in cargo.files.items() if _is_plain(path)}
            halt(agent)
            report = {**noted["report"], "sandbox_before": str(take_backup(agent, "migrate"))}
            stale = [*install.folders, DATABASE, *(DATABASE + ending for ending in conversations.SIDE_FILES)]
            seal = Path(scratch, SEAL)
            seal.write_text(os.urandom(16).hex())
            self._fill({**cargo.files, DATABASE: cleaned, SEAL: seal}, stale)
            done = {"stage": MIGRATED, "files": sums, "mark": mark, "seal": seal.read_text(), "report": report}
            journal(agent).save({**noted, **done})
        return report

    def _check_schema(self, theirs: int) -> None:
        """With a ready-made image, this is the first time that the sandbox's OpenClaw can be known."""
        read = "import sqlite3, sys; print(sqlite3.connect(sys.argv[1]).execute('PRAGMA user_version').fetchone()[0])"
        outcome = self.agent.cli.execute(self.agent.name, ["python3", "-I", "-c", read, f"{STATE_PATH}/{DATABASE}"])
        if (ours := self.agent.cli.checked(outcome).text.strip()) != str(theirs):
            raise _other_version(f"The host's conversations have format {theirs} and the sandbox's {ours!a}")

    def _fill(self, files: dict[str, Path], stale: list[str]) -> None:
        agent, image = self.agent, self.agent.record("made").load()["image_id"]
        place = beside(image, {agent.volumes["state"]: STATE_PATH})
        command = [*place, "sh", "-c", _REPLACE, "sh", STATE_PATH, agents_ids(agent, image), *stale]
        with streaming(agent, command) as (stream, _), tarfile.open(fileobj=stream, mode="w|") as archive:
            for name, path in files.items():
                archive.add(path, name, recursive=False)
        found = dict(listing(agent, place, STATE_PATH))
        for name, path in files.items():
            if _is_plain(path) and found.get(f"{STATE_PATH[1:]}/{name}") != path.stat().st_size:
                raise FleetError(f"{name!a} did not arrive whole in the sandbox. Run again.")


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _other_version(difference: str) -> FleetError:
    return FleetError(
        f"{difference}. Conversations move, in and back out, only between equal versions. Update the host's "
        "OpenClaw and run `openclaw doctor --fix`, or use a blueprint with the host's version."
    )


def _primary(install: Install, credentials: Credentials) -> tuple[ModelProvider | None, dict[str, Any]]:
    """The provider of the host's model, and the role's variables for that model."""
    chosen = install.agent_setting("model")
    name, _, model = str((chosen.get("primary") if isinstance(chosen, dict) else chosen) or "").partition("/")
    if not model:
        return None, {}
    provider = credentials.provider(name)
    if not provider.profile:
        return provider, {}
    return provider, {"profile": provider.profile, "endpoint": provider.endpoint, "model": model}


def _why_not(provider: ModelProvider) -> str | None:
    if not provider.profile:
        return f"the model provider {provider.name}: OpenShell cannot route to it; choose a nemoclaw_profile"
    if provider.signed_in:
        return f"the sign-in to {provider.name}: a gateway takes only API keys"
    return None if provider.key else f"the key for {provider.name}, if any: it is not in OpenClaw's folder"
