"""Images for the hosts. They are kept as Docker's own data folder, which a new host gets by hard links."""

import shutil

from . import cache
from .shell import sh

BASE_IMAGE = "localhost/lab-node:24"
SANDBOX_IMAGE = "localhost/lab-sandbox:ready"
DOCKER_DATA = "disk/var/lib/docker"


def import_base(host, runtime="docker", user="root"):
    host.put("/var/tmp/base.tar", cache.base_image())
    path = "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    host.ssh(f"{runtime} import --change '{path}' /var/tmp/base.tar {BASE_IMAGE}", user)
    host.run("rm /var/tmp/base.tar")


def base_data(lab):
    return _docker_data(lab, "docker-base", cache.base_image(), None, import_base)


def sandbox_data(lab):
    def build(host):
        shutil.copytree(cache.IMAGE_FOLDER, host.path("/var/tmp/image"))
        arguments = {**lab.packages.build_args, "BASE_IMAGE": BASE_IMAGE}
        options = [f"--build-arg={name}={value}" for name, value in arguments.items()]
        file = "--file=/var/tmp/image/Containerfile"
        host.run(["docker", "build", *options, file, f"--tag={SANDBOX_IMAGE}", "/var/tmp/image"], timeout=1800)

    base = base_data(lab)
    files = [(path.name, path.read_bytes()) for path in sorted(cache.IMAGE_FOLDER.iterdir())]
    return _docker_data(lab, "docker-sandbox", (base, files), base, build)


def _docker_data(lab, name, inputs, start_from, add_image):
    def fill(folder):
        host = lab.start_host("builder", cache.DOCKER, start_from)
        add_image(host)
        host.shut_down()
        for part in ("image", "overlay2"):
            (host.folder / DOCKER_DATA / part).rename(folder / part)
        lab.remove_host(host)

    return cache.cached(name, inputs, fill)


def seed(host, data):
    """Give a host that has not booted these images. Docker never writes to an image's layers, so they are shared."""
    target = host.folder / DOCKER_DATA
    target.mkdir(parents=True)
    sh("cp", "-a", data / "image", target)
    sh("cp", "-al", data / "overlay2", target)
