"""The owner's part of a removal: the last backup, then the sandbox, its volumes and its keys."""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..openshell import OpenShell
from ..resources.provider import Provider
from ..resources.route import Route
from ..resources.sandbox import Sandbox, list_sandboxes, settled_sandbox
from ..resources.workspace import Workspace
from .addresses import PROVIDER_PREFIX
from .agent import MOUNTS, Agent, recorded_agents
from .backup import take_backup
from .halt import halt
from .lifecycle import AgentSandbox, Standing
from .pause import files_lock
from .telegram import Telegram
from .volumes import OWNER_LABEL


def save_files(agent: Agent) -> None:
    """If the backup fails, the agent goes on as it was."""
    with agent.cli.lock(), files_lock(agent):
        sandbox = settled_sandbox(agent.cli, agent.name)
        try:
            _last_backups(agent)
        except FleetError:
            now = settled_sandbox(agent.cli, agent.name)
            if sandbox and now and (sandbox["phase"], now["phase"], agent.state) == ("Ready", "Stopped", "running"):
                Sandbox(agent.cli, agent.name).start()
            raise


def _last_backups(agent: Agent) -> list[str]:
    """Stop the agent and back it up, unless that was done and it has not run since."""
    sandbox = settled_sandbox(agent.cli, agent.name)
    AgentSandbox(agent).differing(Standing(sandbox))  # Refuses a sandbox that is not ours.
    halt(agent)
    container = agent.runtime.container(sandbox) if sandbox else None
    record, journal = agent.record("removal"), agent.record("replacement").load()
    saved = record.load()
    # With no container to tell by, the record counts only while the removal that wrote it is under way.
    unchanged = container.started_at == saved.get("of") if container else agent.spec["state"] == "absent"
    current = saved and unchanged and Path(saved["backup"]).exists()
    complete = not journal or (sandbox and container and sandbox["id"] in (journal["old"], journal["filled"]))
    if not current and agent.runtime.inspect("volume", agent.volumes["state"]):
        kind = "removal" if complete else "failed"  # So that `latest` is the journal's backup, which lacks nothing.
        saved = {"backup": str(take_backup(agent, kind)), "of": container and container.started_at}
        record.save(saved)
    # A half-rebuilt sandbox lacks files that only the journal's backup has.
    return list(filter(None, [saved.get("backup"), journal.get("source") or journal.get("safety")]))


def dismantle(agent: Agent) -> dict[str, Any]:
    cli = agent.cli
    with cli.lock(), files_lock(agent):
        backups = _last_backups(agent)
        Sandbox(cli, agent.name, state="absent", discard_files=True).converge()
        Telegram(Agent(agent.host, {**agent.spec, "telegram": None})).converge()
        for use in MOUNTS:
            _remove_volume(agent, f"nemoclaw.{agent.key}.{use}")
        kept = _remove_keys(agent)
        # A revocation stays on record, or a key that is still in someone's shell would come back with the agent.
        for records in [("sandboxes", agent.name), *([] if kept else [("providers",)])]:
            with suppress(FileNotFoundError):
                shutil.rmtree(cli.state_dir(*records))
        return {"backups": backups, "kept": kept, "gateway_is_empty": _is_empty(cli)}


def _remove_volume(agent: Agent, name: str) -> None:
    volume = agent.runtime.inspect("volume", name)
    if volume and (volume.get("Labels") or {}).get(OWNER_LABEL) == agent.key:
        agent.runtime.run("volume", "rm", name, timeout=10 * agent.spec["call_timeout"]).check()
        if agent.runtime.inspect("volume", name):
            raise FleetError(f"The volume {name} is still there after its removal. See why, then run again.")


def _remove_keys(agent: Agent) -> list[str]:
    """Returns what has to stay for the sake of others."""
    cli = agent.cli
    ours = recorded_agents(agent.host["state_dir"], agent.host["user"], cli.workspace)
    users = {one["name"] for one in list_sandboxes(cli)} | {one.name for one in ours if one.name != agent.name}
    if users:
        return [f"the workspace {cli.workspace} and its key, which {', '.join(sorted(users)[:5])} still uses"]
    providers = [one["name"] for one in cli.list("provider")]
    stored = [
        name
        for name in providers
        if name == agent.spec["provider"]["name"]
        or (name.startswith(PROVIDER_PREFIX) and Provider(cli, name).record.load())
    ]
    route = agent.route.read()
    if route and route["provider"] in (*stored, agent.spec["provider"]["name"]):
        Route(cli, None).converge()
    for name in stored:
        Provider(cli, name, present=False).converge()
    if others := sorted(set(providers) - set(stored)):
        return [f"the workspace {cli.workspace}, which holds the provider {', '.join(others[:5])}"]
    if cli.workspace != "default":
        Workspace(cli, present=False).converge()
    return []


def _is_empty(cli: OpenShell) -> bool:
    default = replace(cli, workspace="default")
    workspaces = {one["name"] for one in default.list("workspace")}
    return workspaces <= {"default"} and not (list_sandboxes(default) or default.list("provider"))
