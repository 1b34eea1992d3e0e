"""What upkeep does as an agent's owner. A job looks first, and takes the lock only when there is something to do."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import FleetError
from ..resource import Resource
from ..resources.approval_mode import ApprovalMode
from ..resources.sandbox import find_sandbox
from ..systemd import systemctl
from .agent import Agent
from .backup_settings import interval_seconds
from .lifecycle import AgentSandbox
from .pause import files_lock, left_paused, resume

# Whoever holds a lock for longer is doing the same work, and the next round looks again.
_LOCK_WAIT = 15


@contextmanager
def _locked(agent: Agent) -> Iterator[Agent]:
    """The agent as it is recorded once the lock is held: the run that had it may have declared something else."""
    with agent.cli.lock(_LOCK_WAIT):
        yield Agent(**agent.root_record("agent").load())


def resume_if_left(agent: Agent) -> str | None:
    if not left_paused(agent):
        return None
    with files_lock(agent, _LOCK_WAIT):
        resume(agent)
    return "woke the agent, which a killed run had left paused"


def end_approvals(agent: Agent) -> str | None:
    if not _overdue(agent):
        return None
    with _locked(agent) as agent:
        changes = [resource.converge()[0] for resource in _overdue(agent)]
    ended = [line for change in changes if change for line in change.before if line not in change.after]
    return "\n".join(["put the declared policy and approval mode back", *(f"ended: {line}" for line in ended)])


def _overdue(agent: Agent) -> list[Resource[Any]]:
    """Other drift is left alone, so that the report can show it."""
    sandbox = find_sandbox(agent.cli, agent.name)
    if sandbox is None or sandbox["phase"] not in ("Ready", "Stopped"):
        return []
    mode, policy = ApprovalMode(agent.cli, agent.name, agent.approval_mode), agent.policy(sandbox)
    live = policy.read()
    forbidden = set(live.terms.forbidden_hosts(live.document)) - set(live.terms.forbidden_hosts(policy.declared))
    due = forbidden or live.owed or live.rewritten or policy.kept(live) != live.approvals
    overdue: list[Resource[Any]] = [policy] if due else []
    try:
        return [*overdue, mode] if mode.plan() else overdue
    except FleetError:
        return [*overdue, mode]  # A global setting is reported, but only once the approvals have ended.


def needs_repair(agent: Agent) -> bool:
    """A rebuild starts the agent, so one that is to be stopped waits for a run. One in progress is left to its run."""
    if agent.state != "running":
        return False
    sandbox = find_sandbox(agent.cli, agent.name)
    return bool(agent.record("replacement").load() or (sandbox and sandbox["phase"] == "Error")) and _is_idle(agent)


def _is_idle(agent: Agent) -> bool:
    with suppress(FleetError), files_lock(agent, timeout=0):
        return True
    return False


def repair(agent: Agent) -> str | None:
    from .build import as_made
    from .rebuild import finish_rebuild, rebuild

    with _locked(agent) as agent, files_lock(agent, _LOCK_WAIT):
        live = AgentSandbox(agent).read()
        if agent.state != "running":
            return None
        if live.journal:
            journal = finish_rebuild(agent)
            done = "finished the rebuild that a run had begun"
        elif live.sandbox and live.sandbox["phase"] == "Error":
            journal = rebuild(agent, "repair", as_made(agent, live.sandbox))
            done = f"rebuilt the sandbox, which was in Error, from {journal.safety}"
        else:
            return None
        ApprovalMode(agent.cli, agent.name, agent.approval_mode).converge()
    return " ".join([f"{done}.", *journal.warnings])


def reconnect_dashboard(agent: Agent) -> None:
    """As root. A forward may go on listening for a sandbox that is gone."""
    if agent.state == "running" and agent.forward.unit.path.exists():
        systemctl("restart", agent.forward.unit.name).check()


def backup_is_due(agent: Agent) -> bool:
    """A new sandbox waits a whole interval: its empty backup must not become the latest before a restore."""
    from .backup_store import list_backups

    made = agent.record("made").path
    if not made.exists() or agent.record("replacement").load():
        return False
    now = time.time()
    times = [made.stat().st_mtime, *(one["taken_at"] for one in list_backups(agent) if one["kind"] == "scheduled")]
    last = max((one for one in times if one <= now), default=0)  # A clock that was wrong must not stop the backups.
    return now - last >= interval_seconds(agent.spec["backup"]["interval"]) and _is_idle(agent)


def back_up(agent: Agent) -> str:
    from .backup import back_up_in_place

    return f"took {back_up_in_place(agent, 'scheduled', _LOCK_WAIT)}"
