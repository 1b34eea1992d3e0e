"""One round of upkeep for one agent, as its timers run it: as root, from the recorded spec, with no key."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from .agent import upkeep_jobs as jobs
from .agent.agent import Agent, recorded_agents
from .agent.audit import collect_traffic
from .agent.owner import as_owner
from .agent.quarantine import impose
from .printable import printable

# A job's tries are forgotten once it has not been needed for this many times its longest wait.
_FORGOTTEN_AFTER = 2


@dataclass(frozen=True)
class Job:
    """`work` says what it did, if anything. After each try the job waits twice as long, from `wait` to `longest`."""

    name: str
    work: Callable[[Agent], str | None]
    due: Callable[[Agent], bool] = lambda _: True
    wait: float = 0
    longest: float = 0
    success_resets: bool = False

    def run(self, agent: Agent) -> bool:
        """Whether all went well. The last failure stays on record until the job succeeds or is no longer due."""
        record = agent.root_record(f"upkeep-{self.name}")
        known = record.load()
        tries, since = known.get("tries", 0), abs(time.time() - known.get("at", 0))
        if since < min(self.wait * 2 ** min(tries - 1, 16), self.longest):
            return True
        error = None
        try:
            if self.due(agent):
                if self.wait:  # Before the work, so that a try which is killed counts too.
                    tries = 0 if since > _FORGOTTEN_AFTER * self.longest else tries
                    record.save({**known, "at": time.time(), "tries": tries + 1})
                if done := self.work(agent):
                    self._say(agent, done)
                if self.success_resets:
                    record.delete()
        except Exception as failure:  # Whatever it is, the other jobs still run.
            error = str(failure) or repr(failure)
        known = record.load()
        if error != known.get("error"):
            self._say(agent, error or "works again")
            if error and known.get("error") is None:
                known["failing_since"] = time.time()
            record.save({**known, "error": error})
        return error is None

    def _say(self, agent: Agent, text: str) -> None:
        sys.stdout.write(f"{agent.key}: {self.name}: {printable(text)}\n")
        sys.stdout.flush()


def _keep_quarantine(agent: Agent) -> str | None:
    return "cut the agent off again" if any(impose(agent, "nemoclaw_state is quarantined")) else None


def _repair(agent: Agent) -> str | None:
    try:
        return str(as_owner(agent, lambda: jobs.repair(agent)) or "")
    finally:
        jobs.reconnect_dashboard(agent)


def _as_owner(work: Callable[[Agent], object]) -> Callable[[Agent], str]:
    return lambda agent: str(as_owner(agent, lambda: work(agent)) or "")


def _asked(question: Callable[[Agent], bool]) -> Callable[[Agent], bool]:
    return lambda agent: agent.state != "quarantined" and bool(as_owner(agent, lambda: question(agent)))


ROUNDS = {
    "guard": [
        Job("quarantine", _keep_quarantine, lambda agent: agent.state == "quarantined"),
        Job("resume", _as_owner(jobs.resume_if_left), lambda agent: agent.state != "quarantined"),
        Job("approvals", _as_owner(jobs.end_approvals), lambda agent: agent.state != "quarantined"),
    ],
    "chores": [
        Job("repair", _repair, _asked(jobs.needs_repair), wait=30, longest=3600),
        Job("traffic", collect_traffic),
        Job(
            "backup", _as_owner(jobs.back_up), _asked(jobs.backup_is_due), wait=600, longest=21600, success_resets=True
        ),
    ],
}


def main(round_name: str, state_dir: str, user: str, workspace: str, name: str) -> int:
    passed = True
    for job in ROUNDS[round_name]:
        for agent in recorded_agents(state_dir, user, workspace, name):  # Anew, as a job can take long.
            try:
                passed &= agent.spec["state"] == "absent" or job.run(agent)
            except Exception as failure:  # Its own record could not be read or written.
                sys.stdout.write(f"{agent.key}: {job.name}: {failure}\n")
                passed = False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
