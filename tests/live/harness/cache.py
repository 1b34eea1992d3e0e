"""What takes long to make and is shared by every lab: root folders, package mirrors, the base image.

Filling the cache is the only part of the live tests that uses the network, through apt, npm and micromamba.
"""

import base64
import fcntl
import hashlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from .shell import require, sh

PROJECT = Path(__file__).resolve().parents[3]
IMAGE_FOLDER = PROJECT / "blueprints/default/image"
CACHE = Path(os.environ.get("NEMOCLAW_TEST_CACHE", Path.home() / ".cache/nemoclaw-fleet"))
DEBIAN = os.environ.get("NEMOCLAW_TEST_DEBIAN", "http://deb.debian.org/debian")

HOST_SUITE = "trixie"
IMAGE_SUITE = "bookworm"
NODE = "nodejs=24.16"

BARE = "systemd systemd-sysv dbus libpam-systemd openssh-server sudo python3 ca-certificates iproute2 procps libz3-4"
DOCKER = f"{BARE} docker.io docker-cli nftables acl tmux curl"
MIRRORED = {
    HOST_SUITE: f"{DOCKER} podman uidmap passt slirp4netns fuse-overlayfs dbus-user-session catatonit aardvark-dns "
    "netavark crun iptables python3-apt git docker-buildx apparmor strace python3-venv",
    IMAGE_SUITE: "ca-certificates curl git iproute2 nftables procps python3 python3-pip python3-venv tar util-linux jq",
}


def cached(name, inputs, fill):
    """The folder that `fill` makes from `inputs`. Whoever asks first makes it, and the others wait."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
    if folder.exists():
        return folder
    CACHE.mkdir(parents=True, exist_ok=True, mode=0o700)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Making {folder}, once", file=sys.stderr)
            partial = Path(f"{folder}.partial")
            sh("rm", "-rf", "--one-file-system", partial)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def bootstrap(suite, folder, packages):
    require(mmdebstrap="mmdebstrap")
    sh("mmdebstrap", "--variant=minbase", f"--include={','.join(packages.split())}", suite, folder, DEBIAN)


def host_root(packages):
    return cached("root", (HOST_SUITE, packages), lambda folder: bootstrap(HOST_SUITE, folder, packages))


def apt_mirror(suite):
    """A flat repository of the mirrored packages and all that they depend on."""

    def fill(folder):
        require(apt_get="apt", dpkg_scanpackages="dpkg-dev")
        with tempfile.TemporaryDirectory() as scratch:
            for part in ("etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial", "var/cache/apt"):
                Path(scratch, part).mkdir(parents=True)
            Path(scratch, "status").touch()
            Path(scratch, "etc/apt/sources.list").write_text(
                f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {DEBIAN} {suite} main\n"
            )
            Path(scratch, "apt.conf").write_text(
                f'Dir "{scratch}"; Dir::State::status "{scratch}/status"; Dir::Cache::archives "{folder}";\n'
                'APT::Sandbox::User "root"; APT::Install-Recommends "false"; Acquire::Languages "none";\n'
            )
            env = {**os.environ, "APT_CONFIG": f"{scratch}/apt.conf"}
            sh("apt-get", "update", "--error-on=any", env=env)
            sh("apt-get", "install", "--yes", "--download-only", *MIRRORED[suite].split(), env=env)
        for package in folder.glob("*%*.deb"):
            package.rename(package.with_name(package.name.replace("%", "_")))
        (folder / "Packages").write_text(sh("dpkg-scanpackages", ".", cwd=folder).stdout)

    return cached(f"apt-{suite}", MIRRORED[suite], fill)


def node():
    """Node and npm, ready to be copied to /usr/local."""

    def fill(folder):
        require(micromamba="conda-forge")
        sh(
            "micromamba",
            "create",
            "-y",
            "-p",
            folder / "env",
            "--relocate-prefix=/usr/local",
            "-c",
            "conda-forge",
            NODE,
        )

    return cached("node", NODE, fill) / "env"


def npm_mirror():
    """The archives in the image's lockfile, at the paths that a registry gives them."""
    lockfile = (IMAGE_FOLDER / "package-lock.json").read_text()

    def fill(folder):
        env = {**os.environ, "PATH": f"{node()}/bin:{os.environ['PATH']}"}
        with tempfile.TemporaryDirectory() as scratch:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(IMAGE_FOLDER / name, scratch)
            sh("npm", "ci", "--ignore-scripts", "--no-audit", f"--cache={scratch}/cache", cwd=scratch, env=env)
            for package in json.loads(lockfile)["packages"].values():
                if "resolved" not in package:
                    continue
                algorithm, encoded = package["integrity"].split("-", 1)
                digest = base64.b64decode(encoded).hex()
                archive = Path(scratch, "cache/_cacache/content-v2", algorithm, digest[:2], digest[2:4], digest[4:])
                if archive.exists():  # npm leaves out those for other platforms
                    target = folder / package["resolved"].split("/", 3)[3]
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(archive, target)

    return cached("npm", lockfile, fill)


def base_image():
    """An archive for `docker import` that stands in for the official Node image, whose registry is out of reach."""

    def fill(folder):
        root = folder / "root"
        bootstrap(IMAGE_SUITE, root, "apt")
        sh("cp", "-a", node() / "lib", root / "usr/local")
        sh("cp", "-a", *(node() / "bin" / name for name in ("node", "npm", "npx")), root / "usr/local/bin")
        (root / "etc/ld.so.conf.d/libc.conf").unlink()  # the libraries in /usr/local/lib are for Node alone
        (root / "etc/apt/sources.list").write_text(f"deb [trusted=yes] http://mirror.test/{IMAGE_SUITE} ./\n")
        sh("useradd", "--root", root, "--uid", "1000", "node")
        sh("tar", "-C", root, "-cf", folder / "base.tar", ".")
        shutil.rmtree(root)

    return cached("base-image", (IMAGE_SUITE, NODE), fill) / "base.tar"
