"""A lab: a bridge with no route out, the hosts and servers on it, and an inventory of them."""

import contextlib
import fcntl
import itertools
import os
from pathlib import Path

import yaml

from . import cache, images
from .endpoint import ModelEndpoint
from .host import ADMIN, OWNER, Host, remove_cgroup
from .names import NameServer
from .playbook import PYTHON, run_playbook
from .release import release_variables
from .servers import PackageMirror, Server, file_from
from .shell import LabError, require, sh

LABS = cache.CACHE / "labs"
MODEL = "lab/model-a"
KEY = "lab-key-a-0123456789"

SSH_CONFIG = """\
IdentityFile {key}
IdentitiesOnly yes
BatchMode yes
StrictHostKeyChecking no
UserKnownHostsFile /dev/null
LogLevel ERROR
"""


class Lab:
    """Use it in a `with` block. Any number of labs can be up at once, from any clones."""

    def __enter__(self):
        if os.geteuid() != 0:
            raise LabError("Live tests need root, to make namespaces and mounts. `make test` does not.")
        require(ip="iproute2", unshare="util-linux", nsenter="util-linux", ssh="openssh-client", openssl="openssl")
        release = release_variables()
        self.hosts, self._servers = {}, []
        self._host_numbers = itertools.cycle(range(10, 250))
        self._claim_a_number()
        self._clear()  # what a lab that was killed left behind
        (self.folder / "ssh").mkdir(parents=True)
        sh("ip", "link", "add", self.bridge, "address", f"02:00:00:00:{self.number:02x}:01", "up", "type", "bridge")
        sh("ip", "address", "add", f"{self.address}/24", "dev", self.bridge)
        Path(f"/proc/sys/net/ipv4/conf/{self.bridge}/forwarding").write_text("0")
        sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key)
        self.ssh_config.write_text(SSH_CONFIG.format(key=self.key))
        self._keep(NameServer(self.address))
        self.packages = self._keep(PackageMirror(self.address))
        self.endpoint = self.model_endpoint()
        self.variables = {**self._connection_variables(), **release, **self._product_variables()}
        self.write_inventory()
        return self

    def __exit__(self, *_):
        for host in list(self.hosts.values()):
            self.remove_host(host)
        for server in self._servers:
            server.stop()
        self._clear()
        self._lock.close()

    def add_host(self, name="ws1", variant="image", **variables):
        """Boot a host and put it in the inventory.

        image   Docker, with the sandbox image loaded and named by `nemoclaw_image`
        docker  Docker, with only the base image, so that the role builds
        bare    sshd, sudo and Python; apt has Docker and Podman
        """
        data = {"image": images.sandbox_data, "docker": images.base_data, "bare": lambda _: None}[variant](self)
        host = self.start_host(name, cache.BARE if variant == "bare" else cache.DOCKER, data)
        if variant == "image":
            host.variables["nemoclaw_image"] = images.SANDBOX_IMAGE
        host.variables.update(variables)
        self.write_inventory()
        return host

    def start_host(self, name, packages, docker_data):
        host = self.hosts[name] = Host(self, name, next(self._host_numbers), cache.host_root(packages))
        if docker_data:
            images.seed(host, docker_data)
        host.create()
        return host

    def remove_host(self, host):
        self.hosts.pop(host.name).destroy()

    def playbook(self, name, *args, extra_vars=None, env=None, timeout=1800):
        """Run a playbook: a path from the project's root, an absolute one, or a collection's name for one."""
        self.write_inventory()
        return run_playbook(self, name, args, extra_vars or {}, env or {}, timeout)

    def onboard(self, *args, env=None, **variables):
        return self.playbook("onboard.yml", *args, extra_vars=variables, env=env)

    @contextlib.contextmanager
    def without(self, variable):
        """Leave a variable out of the inventory."""
        value = self.variables.pop(variable)
        try:
            yield
        finally:
            self.variables[variable] = value

    def tasks(self, tasks, *args, user=OWNER, **options):
        """Run a list of tasks on every host as `user`."""
        play = {"hosts": "all", "gather_facts": False, "remote_user": user, "vars": {"ansible_user": user}}
        (self.folder / "tasks.yml").write_text(yaml.safe_dump([{**play, "tasks": tasks}], sort_keys=False))
        return self.playbook(self.folder / "tasks.yml", *args, **options)

    def write_inventory(self):
        hosts = {name: {"ansible_host": host.address, **host.variables} for name, host in self.hosts.items()}
        groups = {"all": {"vars": self.variables, "children": {"workstations": {"hosts": hosts}}}}
        self.inventory.write_text(yaml.safe_dump(groups, sort_keys=False))

    def model_endpoint(self):
        return self._keep(ModelEndpoint(self.address))

    def serve(self, content="Hello from the test server.", tls=False, port=0):
        """A server for a text, a folder, or a function from a request to (status, content type, body).

        With `tls`, its certificate is signed by `self.ca`.
        """

        def answer(request):
            if isinstance(content, Path):
                return file_from(content, request.path)
            return content(request) if callable(content) else (200, "text/plain", content)

        return self._keep(Server(self.address, answer, port, self._certificate() if tls else None))

    def close_connections(self, host):
        """End Ansible's open SSH connections to a host, so that its next run logs in again."""
        for socket in (self.folder / "ssh").glob(f"*@{host.address}"):
            sh("ssh", "-F", self.ssh_config, "-S", socket, "-O", "exit", host.address, check=False)

    def _connection_variables(self):
        sharing = f"-o ControlMaster=auto -o ControlPersist=120s -o ControlPath={self.folder}/ssh/%r@%h"
        return {
            "ansible_user": ADMIN,
            "ansible_ssh_args": f"-F {self.ssh_config} {sharing}",
            "ansible_python_interpreter": PYTHON,
        }

    def _product_variables(self):
        return {
            "openshell_user": OWNER,
            "openshell_driver_settings": {"sandbox_pids_limit": 0},  # the hosts have no cgroup controllers
            "nemoclaw_cpu": "",  # for the same reason, Docker would refuse it
            "nemoclaw_upkeep": False,  # its timer would race the tests that expect the next run to act
            "nemoclaw_blueprint_cache": str(self.folder / "cache"),
            "nemoclaw_start_timeout": 600,  # all the hosts share one machine
            "nemoclaw_profile": "compatible",
            "nemoclaw_endpoint": self.endpoint.base_url,
            "nemoclaw_model": MODEL,
            "nemoclaw_api_key": KEY,
            "nemoclaw_image_build_args": {**self.packages.build_args, "BASE_IMAGE": images.BASE_IMAGE},
        }

    def _keep(self, server):
        self._servers.append(server)
        return server

    def _certificate(self):
        ca_key, pem = self.folder / "ca.key", self.folder / "server.pem"
        if not pem.exists():
            new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
            sh(*new, "-subj", "/CN=Lab CA", "-addext", "keyUsage=keyCertSign", "-keyout", ca_key, "-out", self.ca)
            names = f"subjectAltName=IP:{self.address},DNS:lab.test,DNS:*.lab.test"
            leaf = ["-subj", "/CN=lab.test", "-addext", names, "-addext", "basicConstraints=CA:FALSE"]
            pem.write_text(sh(*new, *leaf, "-CA", self.ca, "-CAkey", ca_key, "-keyout", "-").stdout)
        return pem

    def _claim_a_number(self):
        cache.CACHE.mkdir(parents=True, exist_ok=True, mode=0o700)
        LABS.mkdir(exist_ok=True)
        for self.number in range(1, 250):
            self._lock = open(LABS / f"{self.number}.lock", "a")  # noqa: SIM115 (held as long as the lab is up)
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                self._lock.close()
        self.folder = LABS / str(self.number)
        self.bridge = f"nclab{self.number}"
        self.subnet = f"10.213.{self.number}"
        self.address = f"{self.subnet}.1"
        self.cgroup = _cgroup_root() / self.bridge
        self.inventory = self.folder / "inventory.yml"
        self.key = self.folder / "id_ed25519"
        self.ssh_config = self.folder / "ssh_config"
        self.ca = self.folder / "ca.pem"

    def _clear(self):
        remove_cgroup(self.cgroup)
        for link in Path("/sys/class/net").glob(f"{self.bridge}h*"):
            sh("ip", "link", "delete", link.name, check=False)
        sh("ip", "link", "delete", self.bridge, check=False)
        sh("rm", "-rf", "--one-file-system", self.folder)


def _cgroup_root():
    mounts = sh("findmnt", "--noheadings", "--types=cgroup2", "--output=TARGET", check=False).stdout.split()
    if not mounts:
        raise LabError("Live tests need cgroup2 to be mounted, alone or beside version 1.")
    return Path(mounts[0])
