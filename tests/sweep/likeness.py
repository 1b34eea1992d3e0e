"""When two calls, answers or hosts count as the same, though their ids and times differ."""

import json
import re

from .scenarios import files_in_backups

_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{12,}\b"
_TIME = r"\d{4}-?\d\d-?\d\d[T ][\d:.]+Z?|\b\d{10}\.\d+"
_TEMPORARY = r"(?<=/tmp/)[\w.-]+|(?<=/\.)\w{8}(?=/)|(?<=/tmp)\w{8}(?=/)"
_RANDOM = r'(?:(?<=nemoclaw-verify-)|(?<="token": ")|(?<="salt": ")|(?<="pid": )|(?<="bytes": ))[\w-]+'
_VOLATILE = re.compile(f"{_ID}|{_TIME}|{_TEMPORARY}|{_RANDOM}")


def masked(text):
    return _VOLATILE.sub("#", text)


def call_pattern(line):
    """Matches this command line in any run."""
    return "^" + r"\S+".join(map(re.escape, _VOLATILE.split(line))) + "$"


def everything(host):
    """All that a later run could see. Ids are numbered as they appear, so records still say which is which."""
    files = host.contents()
    text = json.dumps(files.pop("state.json"))
    for name in sorted(files, key=masked):
        if "/nemoclaw_host/" not in name:  # The name of the code's folder stands for all that is in it.
            text += f"\n{name}\n{'' if '.tar.gz' in name else files[name].decode(errors='replace')}"
    text += str(sorted(map(str, files_in_backups(host))))
    numbers = {}
    text = re.sub(_ID, lambda found: f"<{numbers.setdefault(found[0], len(numbers))}>", re.sub(_TIME, "#", text))
    return masked(text)


def outcome(host):
    """What the job is for, read from the stand-ins and the disk with none of the collection's code."""
    with host.state() as state:
        docker = state["docker"]
        found = {
            "gateway": state["gateway"],
            "units": {
                name: (unit["enabled"], unit["active"], unit["text"])
                for name, unit in state["units"].items()
                if unit["enabled"] or unit["active"]
            },
            "volumes": sorted(docker["volumes"]),
            "networks": sorted(docker["networks"]),
            "containers": [
                (docker["images"][one["image"]]["tags"], one["mounts"], one["running"])
                for one in docker["containers"].values()
            ],
            "workspaces": {name: _workspace(one) for name, one in state["workspaces"].items()},
        }
    for folder in ("etc/systemd/system", "opt/nemoclaw", "var/lib/nemoclaw/agents", "docker/volumes"):
        paths = [path for path in host.folder.glob(f"{folder}/**/*") if path.is_file()]
        found[folder] = {str(path): path.read_text() for path in paths if path.suffix != ".lock"}
    found["journals"] = [path.name for name in ("replacement", "paused") for path in host.folder.rglob(f"{name}.json")]
    return {name: masked(json.dumps(value, sort_keys=True)) for name, value in found.items()}


def _workspace(workspace):
    return {
        "route": workspace["route"] and (workspace["route"]["provider"], workspace["route"]["model"]),
        "keys": {name: (one["credentials"], one["config"]) for name, one in workspace["providers"].items()},
        "sandboxes": {
            name: (one["phase"], one["revisions"][-1]["policy"], one["settings"])
            for name, one in workspace["sandboxes"].items()
        },
    }
