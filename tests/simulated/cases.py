"""For each public module that holds a state: a change to make, and how to see it and undo it behind its back."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from .workstation import IMAGE

CANARY = "canary-key-5f1e0c7a"
SANDBOX = {"image": IMAGE, "command": ["sleep", "infinity"]}
CONFINEMENT = {
    "version": 1,
    "filesystem_policy": {"read_only": ["/usr", "/lib"], "read_write": ["/sandbox"]},
    "landlock": {"compatibility": "hard_requirement"},
    "process": {"run_as_user": "sandbox", "run_as_group": "sandbox"},
}
DOCS = {"endpoints": [{"host": "docs.example.com", "port": 443}], "binaries": [{"path": "/usr/bin/curl"}]}
NETWORK = {"version": 1, "network_policies": {"docs": DOCS}}


@dataclass
class Case:
    options: dict
    shows: str  # In the diff of its creation.
    exists: Callable
    drift: Callable
    drift_shows: str
    to_remove: dict = field(default_factory=dict)


def listed(kind, name):
    return lambda host: name in [one["name"] for one in host.document(kind, "list")]


def by_hand(*lines):
    return lambda host: [host.openshell(*line.split()) for line in lines]


def forward_unit(host):
    return next((path.name for path in host.units.glob("openshell-forward.*")), None)


CASES = {
    "gateway": Case(
        {"gateway": "second"},
        "https://127.0.0.1:17670",
        listed("gateway", "second"),
        by_hand("gateway remove second", "gateway add https://127.0.0.1:17671 --name second --local"),
        "17671",
    ),
    "workspace": Case(
        {"name": "research"},
        "research",
        listed("workspace", "research"),
        by_hand("workspace delete research"),
        "create",
    ),
    "provider": Case(
        {"name": "lab", "type": "openai", "credentials": {"OPENAI_API_KEY": CANARY}, "config": {"REGION": "north"}},
        "north",
        listed("provider", "lab"),
        by_hand("provider update lab --credential OPENAI_API_KEY=other"),
        "(set elsewhere)",
    ),
    "inference": Case(
        {"provider": "lab", "model": "lab/model"},
        "lab/model",
        lambda host: "lab/model" in host.openshell("inference", "get").stdout,
        by_hand("inference set --provider lab --model someone/else"),
        "someone/else",
    ),
    "sandbox": Case(
        {"name": "box", **SANDBOX},
        IMAGE,
        listed("sandbox", "box"),
        by_hand("sandbox stop box"),
        "Stopped",
        to_remove={"discard_files": True},
    ),
    "policy": Case(
        {"sandbox": "box", "policy": NETWORK},
        "docs.example.com",
        lambda host: host.fetch("docs.example.com", "box") == "allowed",
        lambda host: host.allow_by_hand("paste.example.com", "box"),
        "paste.example.com",
    ),
    "forward": Case(
        {"sandbox": "box", "target_port": 8000, "user": "owner", "as_user": "root"},
        "--target-port",
        forward_unit,
        lambda host: host.run(["systemctl", "disable", "--now", forward_unit(host)]),
        '"enabled": false',
    ),
}


def prepare(host, name, policy=CONFINEMENT):
    """Make what the case needs, by hand. Returns the module's options."""
    options = CASES[name].options
    if name == "inference":
        host.openshell("provider", "create", "--name", "lab", "--type", "openai", "--credential", "KEY=by-hand")
    if name in ("policy", "forward"):
        host.put(path := host.folder / "tmp/first.json", json.dumps(policy))
        host.openshell("sandbox", "create", "--name", "box", "--from", IMAGE, "--policy", path)
    if name == "forward":
        options = {**options, "port": host.port, "unit_dir": host.units}
    host.clear_logs()
    return options
