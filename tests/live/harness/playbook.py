"""Running ansible-playbook from this clone, as an administrator would, and reading what happened."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .cache import PROJECT

PYTHON = "/usr/bin/python3"

# Ansible's ssh, with a log of what it was asked to run.
LOGGING_SSH = '#!/bin/sh\nprintf "%s\\0" "$*" >>"$LAB_SSH_LOG"\nexec ssh "$@"\n'


@dataclass
class Task:
    host: str
    name: str
    action: str
    status: str  # ok, changed, failed, ignored or unreachable
    result: dict


@dataclass(repr=False)
class Run:
    rc: int
    output: str
    ssh_commands: list[str]
    tasks: list[Task] = field(default_factory=list)
    recap: dict[str, dict[str, int]] = field(default_factory=dict)

    def __repr__(self):
        return f"<ansible-playbook gave {self.rc}>"

    @property
    def changed(self):
        """The names of the tasks that reported a change."""
        return [task.name for task in self.tasks if task.status == "changed"]

    @property
    def planned(self):
        """The resources that a check run names."""
        return {step for task in self.tasks if task.status == "changed" for step in task.result["steps"]}

    @property
    def performed(self):
        """The resources that a real run changed, going by the names of its steps, such as "Route: inference ..."."""
        return {name.partition(":")[0].lower() for name in self.changed}

    @property
    def failure(self):
        """The messages of the tasks that failed."""
        return "\n".join(str(task.result.get("msg")) for task in self.tasks if task.status in ("failed", "unreachable"))

    @property
    def module_calls(self):
        """How often Ansible started Python on a host, all hosts together."""
        return sum(PYTHON in command for command in self.ssh_commands)

    def succeeded(self):
        assert self.rc == 0, self.output[-8000:]
        return self

    def failed(self):
        assert self.rc != 0, self.output[-8000:]
        return self


def environment(lab):
    """What Ansible needs to use this clone. A key that the developer has exported stays out of the lab."""
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    return {
        **inherited,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections"),
        "ANSIBLE_INVENTORY": str(lab.inventory),
    }


def run_playbook(lab, name, args, extra_vars, env, timeout):
    with tempfile.TemporaryDirectory(dir=lab.folder) as scratch:
        variables, results, ssh_log, ssh = (Path(scratch, file) for file in ("vars.json", "results", "ssh.log", "ssh"))
        variables.write_text(json.dumps(extra_vars, default=str))
        results.touch()
        ssh_log.touch()
        ssh.write_text(LOGGING_SSH)
        ssh.chmod(0o700)
        observers = {
            "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callback")),
            "ANSIBLE_SSH_EXECUTABLE": str(ssh),
            "ANSIBLE_NOCOLOR": "1",
            "LAB_RESULTS": str(results),
            "LAB_SSH_LOG": str(ssh_log),
        }
        done = subprocess.run(
            ["ansible-playbook", str(name), f"--extra-vars=@{variables}", *map(str, args)],
            cwd=PROJECT,
            env={**environment(lab), **observers, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
            check=False,
        )
        run = Run(done.returncode, done.stdout, ssh_log.read_text().split("\0")[:-1])
        for entry in map(json.loads, results.read_text().splitlines()):
            if "task" in entry:
                run.tasks.append(Task(**entry["task"]))
            else:
                run.recap = entry["recap"]
    return run
