"""One fault at one call of a job, and the verdict on what the run then said and left."""

import json
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass

from tests.simulated.workstation import is_write

from .likeness import call_pattern, everything, masked, outcome
from .scenarios import files_in_backups, files_in_sandbox
from .tape import Login, record

GARBAGE = '<html>\x1b[1m502 {"a": [\n'
# It makes no difference to a read whether it was done before the fault.
FAULTS = ("fail", "hang", "garbage", "noop", "kill")
FAULTS_OF_A_WRITE = (*FAULTS, "kill_after", "fail_after")


class HarmError(Exception):
    """The run lied, lost something, or left what the next run does not mend."""


@dataclass(frozen=True)
class Trial:
    login: Login
    position: int
    fault: str

    @property
    def call(self):
        return self.login.calls[self.position]

    def __str__(self):
        call = textwrap.shorten(re.sub(r" -g \S+( --workspace \S+)?", "", masked(self.call)), 100)
        return f"{self.fault} at call {len(self.login.earlier_calls) + self.position + 1}, `{call}`"

    def inject(self, host, whole_run=False):
        pattern = call_pattern(self.call)
        so_far = self.login.earlier_calls * whole_run + self.login.calls[: self.position + 1]
        nth = sum(bool(re.search(pattern, line)) for line in so_far)
        return host.fault(self.fault, pattern, nth, GARBAGE * (self.fault == "garbage"))


class Sweep:
    """A scenario, run once without a fault on a host of its own."""

    def __init__(self, fleet, scenario):
        self.fleet, self.scenario, self.host = fleet, scenario, fleet.add_host()
        self.host.hurry()
        scenario.prepare(fleet, self.host)
        self.start = self.host.save("start")
        self.files_at_first = files_in_sandbox(self.host)
        logins = record(fleet, self.host, scenario.playbook)
        self.done = self.host.save("finished")
        self.wanted, self.steps_left = outcome(self.host), self._planned()
        assert bool(self.steps_left) == (scenario.playbook == "remove.yml")
        self.check_done("The clean run said ok")
        self.trials = [
            Trial(login, position, fault)
            for login in logins
            for position, call in enumerate(login.calls)
            for fault in (FAULTS_OF_A_WRITE if is_write(call) or " exec " in call or " run " in call else FAULTS)
        ]
        self._mended, self._left_by = set(), {}

    def judge(self, trial):
        """Returns `failed` or `done`, whichever the run truly said. Plays only the one login, where that decides it."""
        left = self._left_by_clean(trial.login)
        self.host.restore(trial.login.before)
        with trial.inject(self.host):
            played = trial.login.play(self.host)
            self.host.settle()
        answer = _answer(played.stdout)
        if answer is None or answer.get("failed"):
            return self.check_failure(trial, answer.get("msg") if answer else "")
        same_answer = masked(json.dumps(answer)) == masked(json.dumps(_answer(trial.login.output)))
        return "done" if same_answer and everything(self.host) == left else self.judge_whole_run(trial)

    def judge_whole_run(self, trial):
        self.host.restore(self.start)
        with trial.inject(self.host, whole_run=True):
            run = self.fleet.playbook(self.scenario.playbook)
            self.host.settle()
        if run.rc:
            return self.check_failure(trial, run.failure)
        self.check_done("The run said ok")
        return "done"

    def _left_by_clean(self, login):
        if login.folder not in self._left_by:
            self.host.restore(login.after)
            self._left_by[login.folder] = everything(self.host)
        return self._left_by[login.folder]

    def check_failure(self, trial, message):
        if not trial.fault.startswith("kill") and (
            not message or re.search("Traceback|Module failed|on the host broke off", message)
        ):
            raise HarmError(f"The run crashed: {message}")
        if self.files_at_first and self.files_at_first not in [
            files_in_sandbox(self.host),
            *files_in_backups(self.host),
        ]:
            raise HarmError(f"The agent's files are neither in its sandbox nor in a backup, after: {message}")
        # Many faults leave the same host behind, and one more run from there answers for them all.
        if (left := everything(self.host)) not in self._mended:
            again = self.fleet.playbook(self.scenario.playbook)
            if again.rc:
                raise HarmError(f"The next run failed: {again.failure}")
            self.check_done("The next run said ok")
            self._mended.add(left)
        return "failed"

    def check_done(self, claim):
        found = outcome(self.host)
        if wrong := {name: (found[name], wanted) for name, wanted in self.wanted.items() if found[name] != wanted}:
            raise HarmError(f"{claim}, but the host is not as a clean run leaves it: {wrong}")
        if files_in_sandbox(self.host) != self.scenario.in_sandbox:
            raise HarmError(f"{claim}, but the sandbox holds {files_in_sandbox(self.host)}")
        if self.scenario.in_backup and self.scenario.in_backup not in files_in_backups(self.host):
            raise HarmError(f"{claim}, but no backup holds the files that it took away")
        if (steps := self._planned()) != self.steps_left:
            raise HarmError(f"{claim}, but a check then plans {steps}")

    def _planned(self):
        return self.fleet.onboard("--check").succeeded().planned


def _answer(output):
    """A module's result, or None if it gave none."""
    with suppress(ValueError):
        return {
            name: value
            for name, value in json.loads(output.rstrip().rpartition("\n")[2]).items()
            if name != "invocation"
        }
    return None
