"""`openshell`: registrations and workspaces, and the way to the other commands."""

import json
import os
import sys

from .cli import COMMANDS, bold, command, done, error, new_workspace, refusal, show_page, workspace_of
from .world import ExitError, parse, show_json, write

FLAGS = ("no_verify", "no_auto_providers", "detach", "no_tty", "base", "json", "global", "full", "all_workspaces")
REPEATED = ("credential", "config", "label", "env", "provider")
MODULES = {
    "provider": "inference",
    "inference": "inference",
    "sandbox": "sandboxes",
    "settings": "sandboxes",
    "forward": "forward",
    "policy": "policies",
    "rule": "rules",
}


def main(world, args):
    words, options = parse(args, FLAGS if "forward" in args else (*FLAGS, "local"), REPEATED)
    world.registration, world.workspace = options.pop("g", None), options.pop("workspace", "default")
    if options.pop("o", "json") != "json":
        raise ExitError("The stand-in prints only JSON.", 2)
    if words[0] in MODULES:
        __import__(f"standins.{MODULES[words[0]]}")
    if (handler := COMMANDS.get(" ".join(words[:2]))) is None:
        raise ExitError(f"The stand-in has no command `openshell {' '.join(words[:2])}`.", 2)
    if words[0] not in ("gateway", "status"):
        _connect(world)
    return handler(world, *words[2:], **options)


def _metadata(name):
    return os.path.expanduser(f"~/.config/openshell/gateways/{name}/metadata.json")


def _endpoint(name):
    with open(_metadata(name)) as file:
        return json.load(file)["gateway_endpoint"]


def _connect(world):
    name = world.registration
    if not os.path.exists(_metadata(name)):
        raise error(
            f"Unknown gateway '{name}'.\nRegister it first: openshell gateway add <endpoint> --name {name}\n"
            "Or list available gateways: openshell gateway select"
        )
    if not world["gateway"] or world["gateway"]["endpoint"] != _endpoint(name).rstrip("/"):
        raise error("transport error", "tcp connect error", "tcp connect error", "Connection refused (os error 111)")


@command("status")
def status(world):
    if not os.path.exists(_metadata(world.registration)):
        return show_json({"status": "not_configured"})
    _connect(world)
    authentication = {"provider": "mTLS transport", "status": "authenticated"}
    gateway = {"gateway": world.registration, "server": world["gateway"]["endpoint"]}
    show_json(
        {**gateway, "authentication": authentication, "status": "connected", "version": world["gateway"]["version"]}
    )


@command("gateway add")
def add_gateway(world, endpoint, *, name, local):
    if os.path.exists(_metadata(name)):
        raise error(
            f"Gateway '{name}' already exists.\nRemove it first with: openshell gateway remove {name}\n"
            "Or choose a different name with: --name <name>"
        )
    write(_metadata(name), json.dumps({"name": name, "gateway_endpoint": endpoint}))
    for source in ("ca.crt", "client/tls.crt", "client/tls.key"):
        if os.path.exists(path := os.path.expanduser(f"~/.local/state/openshell/tls/{source}")):
            with open(path) as file:
                write(os.path.join(os.path.dirname(_metadata(name)), "mtls", os.path.basename(source)), file.read())


@command("gateway remove")
def remove_gateway(world, name):
    if not os.path.exists(_metadata(name)):
        raise error(f"No gateway metadata found for '{name}'.\nList available gateways: openshell gateway select")
    os.remove(_metadata(name))
    done(f"Gateway registration '{name}' removed.", file=sys.stderr)


@command("gateway list")
def list_gateways(world):
    folder = os.path.expanduser("~/.config/openshell/gateways")
    names = (
        [name for name in sorted(os.listdir(folder)) if os.path.exists(_metadata(name))]
        if os.path.isdir(folder)
        else []
    )
    local = {
        "auth": "mtls",
        "is_remote": False,
        "remote_host": None,
        "resolved_host": None,
        "source": "user",
        "type": "local",
    }
    show_json(
        [{"name": name, "endpoint": _endpoint(name), "active": name == world.registration, **local} for name in names]
    )


@command("workspace create")
def create_workspace(world, *, name):
    if name in world["workspaces"]:
        raise refusal("exists", "workspace already exists")
    world["workspaces"][name] = new_workspace()
    done(f"Created workspace {bold(name)}")


@command("workspace list")
def list_workspaces(world, *, limit=100, offset=0):
    listed = [
        {"name": name, "resource_version": 1, **{key: one[key] for key in ("id", "created_at", "status")}}
        for name, one in world["workspaces"].items()
    ]
    show_page(listed, limit, offset)


@command("workspace delete")
def delete_workspace(world, name):
    world.workspace = name
    workspace = workspace_of(world)
    workspace["status"] = "Terminating"  # Also when the deletion is then refused.
    if held := [kind for kind, key in (("sandbox", "sandboxes"), ("provider", "providers")) if workspace[key]]:
        raise refusal("state", f"workspace '{name}' still contains resources: {', '.join(held)}")
    del world["workspaces"][name]
    done(f"Deleted workspace {name}")
