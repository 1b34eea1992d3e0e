"""`openshell sandbox` and `openshell settings`."""

import json
import os
import re
import sys

from . import containers, policies
from .cli import command, done, error, refusal, sandbox_of, show_page, workspace_of
from .world import new_uuid, pairs, show_json, timestamp

LISTED = ("id", "name", "workspace", "labels", "created_at", "phase")


def every_sandbox(world):
    return [sandbox for workspace in world["workspaces"].values() for sandbox in workspace["sandboxes"].values()]


def start(world, sandbox):
    if world["docker"]["containers"][sandbox["container"]]["networks"] == ["none"]:
        stop(world, sandbox, "Error")  # Its supervisor cannot fetch a policy, and exits.
        return
    sandbox["phase"] = "Ready"
    containers.start(world["docker"]["containers"][sandbox["container"]])
    policies.load_at_start(sandbox)


def stop(world, sandbox, phase="Stopped"):
    sandbox["phase"] = phase
    world["docker"]["containers"][sandbox["container"]]["running"] = False


@command("sandbox create")
def create(world, *argv, name, policy=None, label=(), env=(), provider=(), driver_config_json="{}", **options):
    sandboxes = workspace_of(world)["sandboxes"]
    if name in sandboxes:
        raise refusal("exists", f"sandbox '{name}' already exists")
    if len(name) > 19 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise refusal("invalid", f"invalid sandbox name '{name}'")
    document = policies.checked(world, policies.read(policy)) if policy else policies.DEFAULT
    mounts = json.loads(driver_config_json).get("docker", {}).get("mounts", [])
    if missing := [one["source"] for one in mounts if one["source"] not in world["docker"]["volumes"]]:
        raise refusal("state", f"docker volume '{missing[0]}' does not exist")
    if (image := containers.find_image(world, options["from"])) is None:
        raise refusal("state", f"docker image '{options['from']}' is not present locally")
    identity = new_uuid()
    sandbox = sandboxes[name] = {
        "id": identity,
        "name": name,
        "workspace": world.workspace,
        "labels": pairs(label),
        "created_at": timestamp(),
        "command": argv,
        "providers": provider,
        "revisions": [],
        "rules": [],
        "settings": {},
        "container": f"openshell-{world.workspace}--{name}-{identity}",
    }
    containers.create(world, sandbox["container"], image, mounts, env, argv)
    policies.submit(sandbox, document)
    start(world, sandbox)
    print(f"Created sandbox: {name}")


@command("sandbox list")
def list_sandboxes(world, *, limit=100, offset=0, all_workspaces=False):
    listed = [
        {"annotations": {}, "resource_version": 1, "current_policy_version": policies.active_version(one)}
        | {key: one[key] for key in LISTED}
        for one in (every_sandbox(world) if all_workspaces else workspace_of(world)["sandboxes"].values())
    ]
    show_page(listed, limit, offset)


@command("sandbox start")
def start_sandbox(world, name):
    sandbox = sandbox_of(world, name)
    if sandbox["phase"] == "Stopped":
        start(world, sandbox)
    if sandbox["phase"] != "Ready":
        raise refusal("state", f"sandbox must be Stopped to start (current phase: {sandbox['phase']})")
    done(f"Started sandbox {name}")


@command("sandbox stop")
def stop_sandbox(world, name):
    sandbox = sandbox_of(world, name)
    if sandbox["phase"] not in ("Ready", "Stopped"):
        raise refusal("state", f"sandbox must be Ready to stop (current phase: {sandbox['phase']})")
    stop(world, sandbox)
    done(f"Stopped sandbox {name}")


@command("sandbox delete")
def delete(world, name):
    if (container := sandbox_of(world, name)["container"]) in world["docker"]["containers"]:
        containers.remove(world, container)
    del workspace_of(world)["sandboxes"][name]
    done(f"Deleted sandbox {name}")


@command("sandbox exec")
def execute(world, *argv, n, no_tty, timeout=0, env=(), workdir="/sandbox"):
    sandbox = sandbox_of(world, n)
    if sandbox["phase"] != "Ready":
        raise error(f"sandbox '{n}' is not ready (phase: {sandbox['phase']}); wait for it to reach Ready state")
    world.release()
    stdin = sys.stdin.buffer.read()  # To its end, before anything runs: an open pipe hangs here.
    os.environ["SIMULATED_SANDBOX"] = f"{world.workspace}/{n}"
    return containers.run(world, sandbox["container"], argv, stdin, pairs(env), workdir, int(timeout))


@command("settings get")
def get_settings(world, name, *, json):
    own = {key: {"scope": "sandbox", "value": value} for key, value in sandbox_of(world, name)["settings"].items()}
    show_json({"settings": {"proposal_approval_mode": {"scope": "unset", "value": "<unset>"}, **own}})


@command("settings set")
def set_setting(world, name, *, key, value):
    sandbox_of(world, name)["settings"][key] = value
