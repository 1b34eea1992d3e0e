"""Runs one playbook, in the ansible-core that was installed with the command, and reads what happened."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible_collections.nemoclaw.fleet.plugins.module_utils import errors
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.records import own_dir, write_atomically

from . import variables
from .output import by_host

COLLECTION = Path(errors.__file__).parents[2]
OWN_PLAYBOOKS = Path(__file__).with_name("playbooks")
_SHARED_MEMORY = "/dev/shm"  # noqa: S108


@dataclass(frozen=True)
class Event:
    status: str  # started, ok, changed, ignored, failed or unreachable
    host: str
    task: str
    action: str
    data: dict[str, Any]

    @property
    def succeeded(self) -> bool:
        return self.status in ("ok", "changed")

    @property
    def message(self) -> str:
        parts = self.data.get("results") or [self.data]
        return "\n".join(str(part.get("msg") or part.get("censored") or "") for part in parts).strip()


@dataclass
class Run:
    rc: int = 0
    events: list[Event] = field(default_factory=list)
    private: list[dict[str, Any]] = field(default_factory=list, repr=False)  # What our own tasks keep out of every log.

    def results(self, action: str) -> dict[str, dict[str, Any]]:
        """By host, what a module last returned."""
        return {event.host: event.data for event in self.events if event.action == action and event.succeeded}

    @property
    def failures(self) -> dict[str, str]:
        """By host, its last failure: a rescue repeats the first, with advice."""
        return {event.host: event.message for event in self.events if event.status in ("failed", "unreachable")}

    def check(self) -> Run:
        if not self.rc:
            return self
        raise FleetError(
            by_host(self.failures) or f"Ansible ended with exit code {self.rc}. Its output is in {log_path()}."
        )


def log_path() -> Path:
    return own_dir("last-run.log")


def run_playbook(
    name: str | Path,
    options: Sequence[str],
    extra_vars: dict[str, Any],
    listener: Callable[[Event], None],
    *,
    own_config: bool,
    verbose: bool,
) -> Run:
    """`name` is one of the collection's playbooks, or a path."""
    playbook = name if isinstance(name, Path) else COLLECTION / "playbooks" / f"{name}.yml"
    write_atomically(log_path(), b"")
    reading, writing = os.pipe()
    with (
        tempfile.TemporaryDirectory(dir=_SHARED_MEMORY if os.access(_SHARED_MEMORY, os.W_OK) else None) as scratch,
        tempfile.TemporaryFile("w+") as private,
        log_path().open("a") as log,
        open(reading) as events,
    ):
        # It may hold a key, so it is private, in memory where that can be, and gone once Ansible has read it.
        given = Path(scratch, "variables.yml")
        write_atomically(given, variables.dump(extra_vars).encode())
        command = [sys.executable, "-P", "-Wignore", "-m", "ansible.cli.playbook", str(playbook), *options]
        with subprocess.Popen(
            [*command, f"--extra-vars=@{given}"],
            env={
                **_environment(own_config),
                "NEMOCLAW_EVENTS_FD": str(writing),
                "NEMOCLAW_PRIVATE_FD": str(private.fileno()),
            },
            stdin=None if sys.stdin.isatty() else subprocess.DEVNULL,
            stdout=sys.stderr if verbose else log,
            pass_fds=(private.fileno(), writing),
        ) as child:
            os.close(writing)
            run = Run()
            try:
                for line in events:
                    given.unlink(missing_ok=True)
                    run.events.append(Event(**json.loads(line)))
                    listener(run.events[-1])
            except BaseException:
                child.terminate()
                child.wait()
                raise
        private.seek(0)
        run.private = [json.loads(line) for line in private]
    run.rc = child.returncode
    return run


def _environment(own_config: bool) -> dict[str, str]:
    paths = {
        "COLLECTIONS_PATHS": [COLLECTION.parents[2]],
        "DEFAULT_CALLBACK_PLUGIN_PATH": [OWN_PLAYBOOKS / "callback_plugins"],
    }
    if not own_config:
        from ansible.config.manager import ConfigManager

        # A site's inventory and logging may need plugins of its own.
        site = ConfigManager()
        paths = {setting: [*ours, *site.get_config_value(setting)] for setting, ours in paths.items()}
    collections, callbacks = (os.pathsep.join(map(str, folders)) for folders in paths.values())
    return {
        **os.environ,
        **({"ANSIBLE_CONFIG": str(OWN_PLAYBOOKS / "ansible.cfg")} if own_config else {}),
        "ANSIBLE_COLLECTIONS_PATH": collections,
        "ANSIBLE_CALLBACK_PLUGINS": callbacks,
        "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
        "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",  # Ansible starts in no other encoding.
    }
