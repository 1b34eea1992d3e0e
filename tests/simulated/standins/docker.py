"""`docker`."""

import os
import sys

from . import containers
from .world import ExitError, commands, new_id, pairs, parse, show_json, user

COMMANDS, command = commands()
VERSION = "26.1.5"


def main(world, args):
    if args == ("--version",):
        return print(f"Docker version {VERSION}, build simulated")
    grouped = args[0] in ("container", "image", "volume", "network")
    name = " ".join(args[: 1 + grouped])
    if name not in COMMANDS:
        raise ExitError(f"The stand-in has no command `docker {name}`.", 2)
    if user() == "admin":
        raise ExitError("permission denied while trying to connect to the Docker daemon socket")
    if not world["docker"]["running"]:
        raise ExitError(
            "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?"
        )
    flags = ("rm", "i", "quiet", "all", "no_trunc", "force")
    repeated = ("filter", "v", "label", "opt", "build_arg", "tag")
    words, options = parse(args[1 + grouped :], flags, repeated, stop_after=1 if name in ("run", "exec") else None)
    return COMMANDS[name](world, *words, **options)


def _refusal(message):
    return ExitError(f"Error response from daemon: {message}")


def _inspected(found, absent):
    if found is None:
        print("[]")
        raise _refusal(absent)
    return found


@command("version")
def version(world, **options):
    print({"{{.Server.Version}}": VERSION}[options["format"]])


@command("info")
def info(world, **options):
    print({"{{.DockerRootDir}}": world.path("docker")}[options["format"]])


@command("network ls")
def list_networks(world, **options):
    print("bridge", "host", "none", *world["docker"]["networks"], sep="\n")


@command("network create")
def create_network(world, name, *, opt=(), label=()):
    networks = world["docker"]["networks"]
    if name in networks:
        raise _refusal(f"network with name {name} already exists")
    subnet = {"Subnet": f"172.{18 + len(networks)}.0.0/16", "Gateway": f"172.{18 + len(networks)}.0.1"}
    networks[name] = {"Id": new_id(), "Options": pairs(opt), "Labels": pairs(label), "IPAM": {"Config": [subnet]}}
    print(networks[name]["Id"])


@command("network inspect")
def inspect_network(world, name):
    show_json([{"Name": name, **_inspected(world["docker"]["networks"].get(name), f"network {name} not found")}])


@command("network rm")
def remove_network(world, name):
    if world["docker"]["networks"].pop(name, None) is None:
        raise _refusal(f"network {name} not found")


@command("network connect")
def connect(world, network, name):
    world["docker"]["containers"][containers.find(world, name)]["networks"].append(network)


@command("network disconnect")
def disconnect(world, network, name, *, force=False):
    world["docker"]["containers"][containers.find(world, name)]["networks"].remove(network)


@command("volume create")
def create_volume(world, name, *, label=()):
    _ensure_volume(world, name, label)
    print(name)


def _ensure_volume(world, name, labels=()):
    world["docker"]["volumes"].setdefault(name, {"Labels": pairs(labels) or None})
    os.makedirs(containers.volume_folder(world, name), exist_ok=True)


@command("volume inspect")
def inspect_volume(world, name):
    volume = _inspected(world["docker"]["volumes"].get(name), f"get {name}: no such volume")
    show_json([{"Name": name, "Mountpoint": containers.volume_folder(world, name), **volume}])


@command("volume rm")
def remove_volume(world, name):
    import shutil

    if name not in world["docker"]["volumes"]:
        raise _refusal(f"get {name}: no such volume")
    if any(mount["source"] == name for one in world["docker"]["containers"].values() for mount in one["mounts"]):
        raise _refusal(f"remove {name}: volume is in use")
    del world["docker"]["volumes"][name]
    shutil.rmtree(containers.volume_folder(world, name))
    print(name)


@command("image inspect")
def inspect_image(world, name):
    identity = _inspected(containers.find_image(world, name), f"No such image: {name}")
    image = world["docker"]["images"][identity]
    show_json([{"Id": identity, "RepoTags": image["tags"], "Config": {"User": "sandbox", "Labels": image["labels"]}}])


def add_image(world, tags, labels=()):
    images = world["docker"]["images"]
    for image in images.values():
        image["tags"] = [tag for tag in image["tags"] if tag not in tags]
    images[identity := f"sha256:{new_id()}"] = {"tags": list(tags), "labels": pairs(labels)}
    return identity


@command("build")
def build(world, context, *, tag, file, build_arg=(), label=()):
    if not os.path.exists(file):
        raise ExitError(f"unable to prepare context: lstat {file}: no such file or directory")
    print("Successfully built", add_image(world, tag, label)[7:19])


@command("pull")
def pull(world, reference):
    add_image(world, [reference])


def _image(world, name):
    return _inspected(containers.find_image(world, name), f"No such image: {name}")


@command("tag")
def tag_image(world, name, tag):
    world["docker"]["images"][_image(world, name)]["tags"].append(tag)


@command("push")
def push(world, name):
    print(f"{name.rpartition(':')[2]}: digest: {_image(world, name)} size: 1")


@command("save")
def save(world, name):
    show_json({_image(world, name): {"tags": [name], "labels": {}}})


@command("load")
def load(world):
    import gzip
    import json

    world["docker"]["images"].update(json.loads(gzip.decompress(sys.stdin.buffer.read())))


@command("container inspect")
def inspect_container(world, name):
    by_name = world["docker"]["containers"]
    by_id = {one["id"]: one for one in by_name.values()}
    found = _inspected(by_name.get(name) or by_id.get(name), f"No such container: {name}")
    mounts = [
        {"Type": "volume", "Name": one["source"], "Destination": one["target"], "RW": not one.get("read_only", True)}
        for one in found["mounts"]
    ]
    state = {"Running": found["running"], "StartedAt": found["started_at"]}
    show_json(
        [
            {
                "Id": found["id"],
                "Image": found["image"],
                "State": state,
                "Config": {"Env": found["env"]},
                "Mounts": mounts,
                "NetworkSettings": {"Networks": {network: {} for network in found["networks"]}},
            }
        ]
    )


@command("ps")
def list_containers(world, *, quiet, no_trunc=False, **options):
    volume = pairs(options["filter"])["volume"]
    for one in world["docker"]["containers"].values():
        if (one["running"] or "all" in options) and any(mount["source"] == volume for mount in one["mounts"]):
            print(one["id"] if no_trunc else one["id"][:12])


@command("kill", "stop")
def kill(world, name, *, t=None):
    from .sandboxes import every_sandbox, stop

    (sandbox,) = (one for one in every_sandbox(world) if one["container"] == containers.find(world, name))
    stop(world, sandbox, "Error")


@command("cp")
def copy(world, source, target):
    """Only out of a container, as an archive on standard output."""
    from . import trees

    name, _, path = source.partition(":")
    found = world.path("docker/containers", containers.find(world, name)) + path
    if target != "-":
        raise ExitError("The stand-in copies only to standard output.", 2)
    if not os.path.lexists(found):
        raise _refusal(f"Could not find the file {path} in container {name}")
    world.release()
    trees.archive(world, containers.find(world, name), path)


@command("diff")
def diff(world, name):
    """What is on a volume is no change to the container."""
    from . import trees

    for path, _, _ in trees.walk(world, containers.find(world, name), "/sandbox"):
        if not path.startswith("/sandbox/.openclaw/"):
            sys.stdout.buffer.write(os.fsencode(f"A {path}\n"))


@command("exec")
def execute(world, name, *argv, i, user):
    from . import trees

    name = containers.find(world, name)
    if not world["docker"]["containers"][name]["running"]:
        raise _refusal(f"container {name} is not running")
    world.release()
    if "kill -s" not in argv[-1]:
        return trees.run(world, name, argv)
    if "STOP" in argv[-1]:  # No signal is sent: these processes are the machine's own.
        print("paused", flush=True)
        sys.stdin.read()
    return 0


@command("run")
def run(world, image, *argv, entrypoint, rm, i=False, v=(), **_):
    if (identity := containers.find_image(world, image)) is None:
        raise ExitError(f"docker: Error response from daemon: No such image: {image}.", 125)
    mounts = [
        dict(zip(("source", "target", "read_only"), volume.removesuffix(":nocopy").split(":"), strict=False))
        for volume in v
    ]
    for mount in mounts:
        _ensure_volume(world, mount["source"])
    containers.create(world, name := new_id(), identity, mounts)
    container = world["docker"]["containers"].pop(name)
    world.release()
    world["docker"]["containers"][name] = container
    try:
        if entrypoint == "env":
            from . import trees

            return trees.run(world, name, argv)
        return containers.run(world, name, [entrypoint, *argv], stdin=None if i else b"")
    finally:
        containers.remove(world, name)
