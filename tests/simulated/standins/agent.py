"""`openclaw` in a sandbox. A turn goes through the workspace's stored route and key."""

import json
import os

from .inference import call_model
from .world import ExitError, show_json


def own_sandbox(world):
    workspace, name = os.environ["SIMULATED_SANDBOX"].split("/")
    return world["workspaces"][workspace]["sandboxes"][name]


def is_up(world, sandbox):
    """OpenClaw runs if it is the main process and has a config with a token."""
    if sandbox["phase"] != "Ready" or "nemoclaw-start" not in " ".join(sandbox["command"]):
        return False
    try:
        with open(world.path("docker/containers", sandbox["container"], "etc/openclaw/openclaw.json")) as file:
            return bool(json.load(file)["gateway"]["auth"]["token"])
    except (OSError, ValueError, KeyError):
        return False


def main(world, args):
    if args[:2] == ("config", "validate"):
        with open(os.environ["OPENCLAW_CONFIG_PATH"]) as file:
            return 0 if isinstance(json.load(file), dict) else 1
    if not is_up(world, own_sandbox(world)):
        raise ExitError("Gateway not reachable at ws://127.0.0.1:18789")
    if args[0] == "agent":
        return turn(world, world["workspaces"][own_sandbox(world)["workspace"]])
    if args[:3] == ("gateway", "call", "sessions.delete"):
        return show_json({"ok": True, "deleted": True})
    raise ExitError(f"The stand-in has no command `openclaw {' '.join(args[:3])}`.", 2)


def turn(world, workspace):
    route = workspace["route"]
    provider = route and workspace["providers"].get(route["provider"])
    status = call_model(world, "agent", provider, route["model"]) if provider else 503
    if status != 200:
        show_json({"ok": False, "error": {"type": "cli_error", "message": f"The model's endpoint answered {status}"}})
        return 1
    reply = world["model"]["reply"]
    show_json({"status": "ok", "result": {"payloads": [{"text": reply}] if reply else []}})
