"""A company's servers, for the tests of fleets: a proxy and an image registry."""

import contextlib
import gzip
import hashlib
import json
import shutil
import socket
import subprocess
from unittest import mock

import requests
import yaml

from tests.live import host_tools
from tests.live.harness import cache, wait_for
from tests.live.harness.shell import sh

REGISTRY_LOGIN = "robot:registry-canary"
PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def proxy(lab, credentials=None):
    """It also knows mirror.test, where the base image looks for Debian. With no credentials, it admits anyone."""
    server = host_tools.Proxy(lab, credentials or "")
    server.login = server.login if credentials else None

    class Handler(server.RequestHandlerClass):
        def do_GET(self):  # noqa: N802
            self.path = self.path.replace("http://mirror.test", lab.packages.url)
            self.close_connection = True
            self.relay()

    server.RequestHandlerClass = Handler
    return server


def preset_for(lab, name, port):
    rule = {"endpoints": [{"host": f"{name}.lab.test", "port": port}], "binaries": [{"path": "/usr/bin/curl"}]}
    path = lab.folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump({"preset": {"name": name}, "network_policies": {name: rule}}))
    return str(path)


def debian_packages(suite, names):
    """A repository of packages that the lab's own mirror lacks."""
    with mock.patch.dict(cache.MIRRORED, {suite: names}):
        return cache.apt_mirror(suite)


class Registry:
    """Debian's docker-registry, with the lab's certificate and a login."""

    def __init__(self, lab):
        with socket.create_server((lab.address, 0)) as free:
            port = free.getsockname()[1]
        self.name, self._url = f"registry.lab.test:{port}", f"https://{lab.address}:{port}"
        folder, pem = lab.folder / "registry", str(lab._certificate())
        sh("dpkg-deb", "-x", *debian_packages(cache.IMAGE_SUITE, "docker-registry").glob("docker-registry_*"), folder)
        user, password = REGISTRY_LOGIN.split(":")
        hashed = sh("perl", "-e", "print crypt($ARGV[0], '$2b$04$' . 'a' x 21 . 'e')", password).stdout
        (folder / "logins").write_text(f"{user}:{hashed}\n")
        settings = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(folder / "data")}},
            "http": {"addr": f"{lab.address}:{port}", "tls": {"certificate": pem, "key": pem}},
            "auth": {"htpasswd": {"realm": "lab", "path": str(folder / "logins")}},
        }
        (folder / "config.yml").write_text(yaml.safe_dump(settings))
        self._log = folder / "log"
        with self._log.open("w") as log:
            command = [folder / "usr/bin/docker-registry", "serve", folder / "config.yml"]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        self._session = requests.Session()
        self._session.auth, self._session.verify, self._session.trust_env = (user, password), str(lab.ca), False
        wait_for(self._answers, "the registry")

    def _answers(self):
        with contextlib.suppress(requests.ConnectionError):
            return self._session.get(f"{self._url}/v2/").ok

    @property
    def log(self):
        return self._log.read_text()

    def stop(self):
        self._process.kill()
        self._process.wait()

    def add_base_image(self):
        """Returns its pinned name."""

        def fill(folder):
            with cache.base_image().open("rb") as plain, gzip.open(folder / "layer", "wb", 1) as packed:
                shutil.copyfileobj(plain, packed)
            (folder / "id").write_text(_digest(cache.base_image().read_bytes()))

        layer = cache.cached("base-layer", cache.base_image(), fill)
        root = {"type": "layers", "diff_ids": [(layer / "id").read_text()]}
        config = {"architecture": "amd64", "os": "linux", "config": {"Env": [PATH]}, "rootfs": root, "history": [{}]}
        kind = "application/vnd.docker.distribution.manifest.v2+json"
        manifest = {
            "schemaVersion": 2,
            "mediaType": kind,
            "config": self._upload("container.image.v1+json", json.dumps(config).encode()),
            "layers": [self._upload("image.rootfs.diff.tar.gzip", (layer / "layer").read_bytes())],
        }
        done = self._session.put(f"{self._url}/v2/node/manifests/24", json=manifest, headers={"Content-Type": kind})
        return f"{self.name}/node@{done.headers['Docker-Content-Digest']}"

    def _upload(self, kind, content):
        place = self._session.post(f"{self._url}/v2/node/blobs/uploads/").headers["Location"]
        self._session.put(f"{place}&digest={_digest(content)}", data=content).raise_for_status()
        return {"mediaType": f"application/vnd.docker.{kind}", "size": len(content), "digest": _digest(content)}


def _digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"
