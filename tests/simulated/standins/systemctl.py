"""`systemctl`. It runs a unit's command only if that is one of OpenShell's; any other unit is just noted as active."""

import fcntl
import os
import re
from contextlib import suppress

from .world import ExitError, World, parse, user


def main(world, args):
    (verb, *names), options = parse(args, flags=("now", "quiet"))
    names = [name if "." in name else f"{name}.service" for name in names]
    if verb == "show":
        return show(world, names, options["property"])
    if verb == "is-active":
        return 0 if properties(world, *names)["ActiveState"] == "active" else 3
    if verb not in ("daemon-reload", "enable", "disable", "start", "stop", "restart"):
        raise ExitError(f"The stand-in has no command `systemctl {verb}`.", 2)
    if user() != "root":
        raise ExitError(f"Failed to {verb}: Access denied")
    if verb == "daemon-reload":
        for name, unit in world["units"].items():
            unit["text"] = unit_text(world, name)
    for name in names:
        if name == "docker.service":
            world["docker"]["running"] = verb != "stop"
            continue
        change(world, verb, name, options.get("now"))


def change(world, verb, name, now):
    if (text := unit_text(world, name)) is None:
        raise ExitError(f"Failed to {verb} unit: Unit {name} does not exist")
    unit = world["units"].setdefault(name, {"enabled": False, "active": False, "text": text})
    if verb in ("enable", "disable"):
        unit["enabled"] = verb == "enable"
    if verb in ("stop", "restart") or (verb == "disable" and now):
        stop(world, name)
    if (verb in ("start", "restart") or (verb == "enable" and now)) and not is_active(world, name):
        start(world, name)


def unit_text(world, name):
    with suppress(FileNotFoundError), open(world.path("etc/systemd/system", name)) as file:
        return file.read()


def properties(world, name):
    if name == "docker.service":
        return {"ActiveState": "active" if world["docker"]["running"] else "inactive", "UnitFileState": "enabled"}
    text = unit_text(world, name)
    unit = world["units"].get(name, {"enabled": False, "active": False, "text": text})
    return {
        "ActiveState": "active" if is_active(world, name) else "activating" if unit["active"] else "inactive",
        "UnitFileState": _file_state(unit, text),
        "NRestarts": 3 if unit["active"] and not is_active(world, name) else 0,
        "NeedDaemonReload": "no" if unit["text"] == text else "yes",
    }


def _file_state(unit, text):
    if text is None:
        return ""
    return "static" if "[Install]" not in text else "enabled" if unit["enabled"] else "disabled"


def show(world, names, wanted):
    blocks = [properties(world, name) for name in names]
    print("\n\n".join("\n".join(f"{key}={found[key]}" for key in wanted.split(",")) for found in blocks))


def is_active(world, name):
    unit = world["units"].get(name, {})
    return unit.get("active") and ("pid" not in unit or _is_alive(world, name))


def _is_alive(world, name):
    """A unit's process holds a lock, so that a reused process id is never taken for it."""
    with open(world.path("run", name), "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _words(text, key):
    import shlex

    lines = re.findall(rf"^{key}=(.*)$", text, re.MULTILINE)
    return [[word.replace("%%", "%").replace("$$", "$") for word in shlex.split(line)] for line in lines]


def start(world, name):
    import subprocess

    unit = world["units"][name]
    unit["active"] = True
    argv = next(iter(_words(unit["text"], "ExecStart")), [""])
    if not os.path.basename(argv[0]).startswith("openshell"):
        return
    account = next(iter(_words(unit["text"], "User")), ["root"])[0]
    env = dict(pair.split("=", 1) for line in _words(unit["text"], "Environment") for pair in line)
    env = {**os.environ, **env, "USER": account, "HOME": world.path("home", account), "SIMULATED_UNIT": name}
    world.release()
    with open(world.path("run", name), "a") as lock, open(world.path("log/journal"), "a") as journal:
        fcntl.flock(lock, fcntl.LOCK_EX)
        streams = {"stdin": lock, "stdout": subprocess.PIPE, "stderr": journal}
        child = subprocess.Popen(argv, env=env, cwd="/", start_new_session=True, **streams)
        child.stdout.read()
    world.__enter__()
    if "forward" in argv or child.wait():
        world["units"][name]["pid"] = child.pid


def stop(world, name):
    import signal

    unit = world["units"][name]
    if "pid" in unit and _is_alive(world, name):
        os.kill(unit["pid"], signal.SIGKILL)
        with open(world.path("run", name)) as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
    unit.pop("pid", None)
    unit["active"] = False
    if world["gateway"] and world["gateway"]["unit"] == name:
        from .gateway import shut_down

        shut_down(world)


def stop_processes(root):
    with World(root) as world:
        for name in [name for name, unit in world["units"].items() if "pid" in unit]:
            stop(world, name)
