"""Commands on all of a container's /sandbox. They must see its volumes as folders, and its root as `/`."""

import os
import stat
import sys
import tarfile

from . import containers


def walk(world, name, path):
    """Each (path, real path, status) at and under `path`."""
    real = world.path("docker/containers", name) + path
    if any(mount["target"] == path for mount in world["docker"]["containers"][name]["mounts"]):
        real = os.path.realpath(real)
    status = os.lstat(real)
    yield path, real, status
    if stat.S_ISDIR(status.st_mode):
        for child in sorted(os.listdir(real)):
            yield from walk(world, name, f"{path}/{child}")


def archive(world, name, top):
    """Like Docker, it passes in silence over what it cannot read: whatever is in a folder that nobody may read."""
    closed = ()
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
        for path, real, status in walk(world, name, top):
            if not path.startswith(closed):
                tar.add(real, os.path.relpath(path, os.path.dirname(top)), recursive=False)
            if stat.S_ISDIR(status.st_mode) and not stat.S_IMODE(status.st_mode):
                closed += (f"{path}/",)


def run(world, name, argv):
    """Returns the exit code. The world must have been released."""
    if argv[0] == "tar" and "-cf" in argv:
        return archive(world, name, "/sandbox")
    if argv[0] == "find" and "-printf" in argv:
        for path, _, status in walk(world, name, argv[1]):
            kind = stat.filemode(status.st_mode)[0].replace("-", "f")
            sys.stdout.buffer.write(os.fsencode(f"{kind} {status.st_size} {path}\0") if kind != "s" else b"")
        return 0
    # The container's root is the working folder, so that nothing is ever unpacked in the machine's.
    argv = ["." if word == "/" else word.replace(" -C / ", " -C . ") for word in argv]
    return containers.run(world, name, argv, env={"TAR_OPTIONS": "--keep-directory-symlink --no-same-owner"})
