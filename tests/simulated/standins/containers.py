"""A container is a folder, with links to its volumes. Its commands are real, with their paths moved there."""

import os
import re
import time

from .world import ExitError, new_id, pairs

FOLDERS = ("/sandbox/.openclaw", "/tmp", "/etc/openclaw", "/var/log")
PATH = re.compile(r"(?<![\w./}-])/(?:sandbox|tmp|etc|var|mnt|usr|opt|home|root|run|srv)\b[\w./-]*")
# The stand-ins take up a new route at once.
IMAGE_ENV = ["OPENSHELL_ROUTE_REFRESH_INTERVAL_SECS=0"]


def find_image(world, name):
    images = world["docker"]["images"]
    return next((key for key, one in images.items() if name == key or {name, f"{name}:latest"} & {*one["tags"]}), None)


def find(world, name):
    """A container's name, from that or its id."""
    for key, one in world["docker"]["containers"].items():
        if name in (key, one["id"], one["id"][:12]):
            return key
    raise ExitError(f"Error response from daemon: No such container: {name}")


def volume_folder(world, name):
    return world.path("docker/volumes", name)


def create(world, name, image, mounts, env=(), argv=()):
    container = {"id": new_id(), "image": image, "mounts": mounts, "env": [*IMAGE_ENV, *env], "argv": list(argv)}
    world["docker"]["containers"][name] = {**container, "networks": list(world["docker"]["networks"])[:1] or ["bridge"]}
    root = world.path("docker/containers", name)
    for mount in mounts:
        os.makedirs(os.path.dirname(root + mount["target"]), exist_ok=True)
        os.symlink(volume_folder(world, mount["source"]), root + mount["target"])
    for folder in FOLDERS:
        os.makedirs(root + folder, exist_ok=True)


def start(container):
    now = time.time_ns()
    seconds = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now // 10**9))
    container.update(running=True, started_at=f"{seconds}.{now % 10**9:09}Z")


def remove(world, name):
    import shutil

    del world["docker"]["containers"][name]
    shutil.rmtree(world.path("docker/containers", name))


def run(world, name, argv, stdin=None, env=(), workdir="/", timeout=0):
    """Returns the exit code. The world must have been released."""
    import signal
    import subprocess

    container, root = world["docker"]["containers"][name], world.path("docker/containers", name)
    read_only = tuple(mount["target"] + "/" for mount in container["mounts"] if mount.get("read_only"))

    def translated(path):
        """A read-only mount takes no new file."""
        refused = path[0].startswith(read_only) and not os.path.exists(root + path[0])
        return f"{root}/read-only{path[0]}" if refused else root + path[0]

    argv = [PATH.sub(translated, word) for word in argv]
    kept = {key: value for key, value in os.environ.items() if key.startswith("SIMULATED_")}
    inside = {"PATH": f"{world.path('docker/bin')}:{world.path('tools')}", "HOME": f"{root}/sandbox", "USER": "sandbox"}
    env = {**pairs(container["env"]), **dict(env), **kept, **inside, "SIMULATED_CONTAINER": name}
    try:
        child = subprocess.Popen(
            argv, cwd=root + workdir, env=env, stdin=None if stdin is None else subprocess.PIPE, start_new_session=True
        )
    except FileNotFoundError:
        raise ExitError(f"{argv[0]}: command not found", 127) from None
    try:
        child.communicate(stdin, timeout or None)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        return 124
    return child.returncode
