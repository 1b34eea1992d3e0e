"""The saved answers: an ordinary inventory of this machine, which never holds the key."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.records import write_atomically

from . import variables

FORMAT = 1
FORMAT_VARIABLE = "nemoclaw_answers_format"
HOST = "localhost"
CONNECTION = {"ansible_connection": "local", "ansible_python_interpreter": "auto_silent"}
HEADER = """\
# The answers to `nemoclaw onboard`, less the key. An ordinary inventory:
#   ansible-playbook -i THIS_FILE nemoclaw.fleet.onboard
# Add any of the roles' variables. The command keeps them when it writes this file, but not comments.
"""


def path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "nemoclaw", "inventory.yml")


def load() -> dict[str, Any]:
    """This machine's variables; none before the first `nemoclaw onboard`."""
    if not path().exists():
        return {}
    document = variables.read(path())
    try:
        saved = dict(document["all"]["hosts"][HOST])
        version = saved.pop(FORMAT_VARIABLE)
    except (KeyError, TypeError, ValueError):
        raise FleetError(
            f"{path()} has no {FORMAT_VARIABLE} under all.hosts.{HOST}. Mend it, or move it aside and run "
            "`nemoclaw onboard`."
        ) from None
    if str(version) != str(FORMAT):
        raise FleetError(f"{path()} has format {version}, and this release reads format {FORMAT}. Upgrade nemoclaw.")
    return {**(document["all"].get("vars") or {}), **saved}


def save(changes: dict[str, Any]) -> None:
    """None takes a variable out. Whatever else the user has put in the file stays."""
    fresh = {"all": {"hosts": {HOST: {FORMAT_VARIABLE: FORMAT, **CONNECTION}}}}
    document = variables.read(path()) if load() else fresh
    hosts = document["all"]["hosts"]
    hosts[HOST] = {name: value for name, value in {**hosts[HOST], **changes}.items() if value is not None}
    write_atomically(path().resolve(), (HEADER + variables.dump(document)).encode())
