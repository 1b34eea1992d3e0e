"""What the tests of the role openshell share."""

import base64
import contextlib
import hashlib
import os
import selectors
import shutil
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.versions import version_key
from tests.live.harness import OWNER, REPLY, SANDBOX_IMAGE, LabError, cache, images, wait_for

KNOCK = """
import socket, sys
for target in sys.argv[1:]:
    address, port = target.rsplit(":", 1)
    with socket.socket() as probe:
        probe.settimeout(2)
        if probe.connect_ex((address, int(port))) == 0:
            print(target)
"""


def role(lab, *args, entry="main", **variables):
    task = {"ansible.builtin.import_role": {"name": "nemoclaw.fleet.openshell", "tasks_from": entry}}
    (lab.folder / "role.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": [task]}]))
    return lab.playbook(lab.folder / "role.yml", *args, extra_vars=variables)


def converge(lab, *args, **variables):
    """Run the role, hold it to what check mode foretold and to a quiet second run, and return its steps."""
    checked = role(lab, "--check", "--diff", *args, **variables).succeeded()
    foretold = [step for task in checked.tasks for step in task.result.get("host_steps", [])]
    run = role(lab, *args, **variables).succeeded()
    made = [name.rpartition(" : ")[2].partition(":")[0].lower() for name in run.changed]
    assert sorted(made) == sorted(foretold)
    assert role(lab, *args, **variables).succeeded().changed == []
    return made


def builds():
    """The inventory variables of the oldest and the newest build in the mirror."""
    mirror = Path(os.environ["NEMOCLAW_TEST_MIRROR"])
    folders = sorted(mirror.glob("v*"), key=lambda folder: version_key(folder.name))
    if len(folders) < 2:
        raise LabError(f"The upgrade tests need two builds of OpenShell in {mirror}.")
    return [
        {
            "openshell_version": folder.name[1:],
            "openshell_checksums": {
                file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.glob("*.tar.gz")
            },
        }
        for folder in (folders[0], folders[-1])
    ]


def certificate(host, owner=OWNER):
    return host.run("cd ~/.local/state/openshell/tls && sha256sum ca.crt server/tls.crt jwt/public.pem", owner).stdout


def gateway_run(host, owner=OWNER):
    """Differs once the owner's gateway has been started again."""
    return host.run(f"systemctl show --property InvocationID,ActiveState nemoclaw-gateway-{owner}").stdout


def ports_that_answer(host, neighbour):
    """Of all that listens on `host` beyond loopback, what a neighbour reaches, even by adding routes."""
    listeners = [line.split()[3].rsplit(":", 1) for line in host.run("ss -Hltn").stdout.splitlines()]
    addresses = {address for address, _ in listeners if address[0].isdigit() and not address.startswith(("127.", "0."))}
    for address in addresses - {host.address}:
        neighbour.run(f"ip route replace {address} via {host.address}")
    targets = {f"{address}:{port}" for address in {host.address, *addresses} for _, port in listeners}
    answered = neighbour.run(["python3", "-c", KNOCK, *targets]).stdout.split()
    return {int(target.rpartition(":")[2]) for target in answered}


def assert_comes_back(agent, marker):
    """The agent answers, with its files, and nobody has logged in or run a playbook. `pytest -s` shows how soon."""
    start = time.monotonic()

    def answer():
        with contextlib.suppress(LabError, ValueError, KeyError):
            agent.run("curl -sf --max-time 3 http://127.0.0.1:18789/readyz")
            return agent.ask()

    assert wait_for(answer, "the agent to answer", timeout=300, interval=2) == REPLY
    dashboard = "import urllib.request as u; u.urlopen('http://127.0.0.1:18789/readyz', timeout=5)"
    wait_for(lambda: agent.host.run(["python3", "-c", dashboard], check=False).returncode == 0, "the dashboard")
    assert agent.run("cat /sandbox/marker").stdout.strip() == marker
    print(f"Back after {time.monotonic() - start:.0f} s")


def load_sandbox_image(lab, host, owner, runtime):
    def save(folder):
        source = lab.add_host("source")
        source.run(f"docker save --output /var/tmp/image.tar {SANDBOX_IMAGE}")
        shutil.copyfile(source.path("/var/tmp/image.tar"), folder / "image.tar")
        lab.remove_host(source)

    host.put("/var/tmp/image.tar", cache.cached("sandbox-archive", images.sandbox_data(lab), save) / "image.tar")
    host.run(f"{runtime} load --input /var/tmp/image.tar", owner, timeout=600)
    host.variables["nemoclaw_image"] = SANDBOX_IMAGE


class Proxy(ThreadingHTTPServer):
    """A company proxy that wants a login, records each target, and connects only to the lab's own address."""

    def __init__(self, lab, credentials):
        super().__init__((lab.address, 0), _ProxyHandler)
        self.url = f"http://{lab.address}:{self.server_address[1]}"
        self.login = f"Basic {base64.b64encode(credentials.encode()).decode()}"
        self.targets = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()


class _ProxyHandler(BaseHTTPRequestHandler):
    rbufsize = 0

    def relay(self):
        tunnel = self.command == "CONNECT"
        target = urlsplit(f"//{self.path}" if tunnel else self.path)
        self.server.targets.append(target.netloc)
        own = self.server.server_address[0]
        if self.headers["Proxy-Authorization"] != self.server.login:
            return self.send_error(407)
        if target.hostname != own and not target.hostname.endswith(".lab.test"):
            return self.send_error(403)
        with socket.create_connection((own, target.port)) as upstream:
            if tunnel:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                self.headers.replace_header("Host", target.netloc)
                headers = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
                upstream.sendall(f"{self.command} {target.path} HTTP/1.1\r\n{headers}\r\n".encode())
            return _splice(self.connection, upstream)

    do_CONNECT = do_GET = do_POST = relay  # noqa: N815

    def log_message(self, *_):
        pass


def _splice(one, other):
    with selectors.DefaultSelector() as selector, contextlib.suppress(OSError):
        selector.register(one, selectors.EVENT_READ, other)
        selector.register(other, selectors.EVENT_READ, one)
        while events := selector.select(60):
            for key, _ in events:
                if not (data := key.fileobj.recv(1 << 16)):
                    return
                key.data.sendall(data)
