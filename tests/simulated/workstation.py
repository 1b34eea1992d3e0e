"""A simulated workstation: a folder with its own accounts, Docker, systemd and OpenShell."""

import json
import os
import random
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from .layout import lay_out
from .release import LAUNCHER, VERSION
from .standins.docker import add_image
from .standins.systemctl import stop_processes
from .standins.world import World

PROJECT = Path(__file__).parents[2]
IMAGE = "localhost/simulated:1"
_READ = re.compile(r" (--version|version|status|list|get|history|info|inspect|ls|ps|cp|show|is-active|exec|run)( |$)")


def is_write(call):
    return not _READ.search(call)


def reserve_port():
    """A free TCP port. Holding the UDP port of that number keeps other test processes from choosing it."""
    while True:
        reservation, address = (
            socket.socket(type=socket.SOCK_DGRAM),
            ("127.0.0.1", random.SystemRandom().randrange(20000, 32000)),
        )
        with suppress(OSError):
            reservation.bind(address)
            socket.create_server(address).close()
            return address[1], reservation
        reservation.close()


class Workstation:
    def __init__(self, folder):
        self.folder, self.name = folder, folder.name
        lay_out(folder)
        self.port, self._reservation = reserve_port()
        self.units = folder / "etc/systemd/system"
        self.executable = folder / "opt/nemoclaw/owner/bin/openshell"
        self.gateway, self.workspace = "nemoclaw-fleet", "nemoclaw"
        self.variables = {
            "ansible_user": "admin",
            "ansible_ssh_executable": str(folder / "ssh"),
            "ansible_ssh_args": "",
            "ansible_ssh_transfer_method": "piped",
            "ansible_python_interpreter": str(folder / "usr/bin/python3"),
            "ansible_remote_tmp": str(folder / "tmp/ansible"),
            "ansible_admin_users": ["root", "owner"],  # Files for the owner then need no real chown.
            "openshell_install_dir": str(folder / "opt/nemoclaw"),
            "openshell_unit_dir": str(self.units),
            "openshell_state_dir": str(folder / "var/lib/nemoclaw"),
            "nemoclaw_dashboard_port": self.port,
        }

    def state(self):
        """For a `with` block: everything that the stand-ins know, to read or change."""
        return World(self.folder)

    def run(self, command, user="root", check=True, stdin=""):
        """Run a shell line or an argument list on the host."""
        argv = ["sh", "-c", command] if isinstance(command, str) else command
        done = subprocess.run(
            [self.folder / "enter", user, *argv], input=stdin, capture_output=True, text=True, timeout=120, check=False
        )
        assert not (check and done.returncode), f"{command} gave {done.returncode}: {done.stdout}{done.stderr}"
        return done

    def put(self, path, text, user="root"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)

    def openshell(self, *args, **options):
        """The owner's CLI, in the host's workspace."""
        return self.run([self.executable, "-g", self.gateway, "--workspace", self.workspace, *args], "owner", **options)

    def document(self, *args):
        return json.loads(self.openshell(*args, "-o", "json").stdout)

    def policy(self, sandbox="openclaw"):
        return self.document("policy", "get", sandbox, "--base")["policy"]

    def allow_by_hand(self, site, sandbox="openclaw"):
        """Add a rule for curl to the live policy, as an owner might."""
        policy, path = self.policy(sandbox), self.folder / "tmp/by-hand.json"
        rule = {"endpoints": [{"host": site, "port": 443}], "binaries": [{"path": "/usr/bin/curl"}]}
        policy.setdefault("network_policies", {})["by_hand"] = rule
        self.put(path, json.dumps(policy))
        self.openshell("policy", "set", sandbox, "--policy", path)

    def fetch(self, site, sandbox="openclaw"):
        """The policy's verdict on a request from the sandbox: allowed, policy_denied or ssrf_denied."""
        return self.openshell("sandbox", "exec", "-n", sandbox, "--no-tty", "--", "curl", f"https://{site}/").stdout

    def approve(self, site, sandbox="openclaw"):
        """Have a request denied, and approve the rule that is proposed for it."""
        assert self.fetch(site, sandbox) == "policy_denied"
        rule = re.findall(r"[0-9a-f-]{36}", self.openshell("rule", "get", sandbox, "--status", "pending").stdout)[-1]
        self.openshell("rule", "approve", sandbox, "--chunk-id", rule)

    def module(self, module, /, *, as_user="owner", check_mode=False, **args):
        """Run one of the collection's modules with no playbook around it. Returns its result, failed or not."""
        command = ["python3", "-m", f"ansible_collections.nemoclaw.fleet.plugins.modules.{module}"]
        request = {"ANSIBLE_MODULE_ARGS": {**args, "_ansible_check_mode": check_mode, "_ansible_diff": True}}
        argv = ["env", f"PYTHONPATH={PROJECT / 'collections'}", *command]
        done = self.run(argv, as_user, check=False, stdin=json.dumps(request, default=str))
        result = json.loads(done.stdout) if done.stdout else {"failed": True, "msg": f"{done.returncode} {done.stderr}"}
        return {"failed": False, **result}

    def start_gateway(self, version=VERSION):
        """Without the role: `openshell` on the PATH, a gateway registered as `openshell`, and the image IMAGE."""
        self.executable, self.gateway, self.workspace = self.folder / "usr/bin/openshell", "openshell", "default"
        for program in ("openshell", "openshell-gateway", "openshell-sandbox"):
            self.put(path := self.executable.with_name(program), LAUNCHER.format(program=program, version=version))
            path.chmod(0o755)
        self.put(self.units / "gateway.service", "[Service]\nUser=owner\nExecStart=openshell-gateway\n[Install]\n")
        self.run("systemctl enable --now gateway.service")
        self.openshell("gateway", "add", "https://127.0.0.1:17670", "--name", self.gateway, "--local")
        self.load_image()

    def load_image(self, name=IMAGE):
        with self.state() as state:
            add_image(state, [name])

    def script_model(self, **behaviour):
        """`key` is the only one that the endpoint takes; `reply` and `status` are what it answers."""
        with self.state() as state:
            state["model"].update(behaviour)

    @contextmanager
    def fault(self, kind, match="", nth=None, output=""):
        """Within the block, the calls whose command line matches, or only the `nth` of them, misbehave.

        fail        exit 1, with `output` as the error
        hang        never end
        garbage     print `output` and exit 0
        noop        exit 0 and do nothing
        kill        kill the calling module, and do nothing
        kill_after  do the work, then kill the calling module
        fail_after  do the work, then exit 1
        """
        assert kind in ("fail", "hang", "garbage", "noop", "kill", "kill_after", "fail_after")
        with self.state() as state:
            state["faults"].append({"kind": kind, "match": match, "nth": nth, "output": output, "seen": 0, "fired": 0})
        try:
            yield
        finally:
            with self.state() as state:
                fault = state["faults"].pop()
        assert fault["fired"], f"No call met the fault {fault}."

    def _log(self, name):
        path = self.folder / "log" / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def calls(self):
        """The command lines of `openshell`, `docker` and `systemctl` so far."""
        return [" ".join(call["argv"]) for call in self._log("calls")]

    @property
    def writes(self):
        """The calls that are not reads. Whether a command in a container wrote shows only in `contents`."""
        return [line for line in self.calls if is_write(line)]

    @property
    def model_calls(self):
        """What the endpoint saw: `caller` (agent or probe), `model`, `key` and `url`."""
        return self._log("model")

    def clear_logs(self):
        for path in (self.folder / "log").iterdir():
            path.write_text("")

    def contents(self):
        """Differs after any change to the host."""
        files = [f"{folder}/{name}" for folder, _, names in os.walk(self.folder) for name in names]
        files = [path for path in files if not (path.endswith(".lock") or os.path.islink(path))]
        found = {path.removeprefix(f"{self.folder}/"): Path(path).read_bytes() for path in files}
        found["state.json"] = {**json.loads(found["state.json"]), "faults": [], "model": None}
        return {name: content for name, content in found.items() if not name.startswith(("log/", "tmp/", "run/"))}

    def switch_off(self):
        (self.folder / "switched-off").touch()

    def hurry(self, on=True):
        """From now on, its Python does not wait out a hang or a poll: see standins/site/hurry.py."""
        marker = self.folder / "run/hurry"
        marker.touch() if on else marker.unlink()

    def settle(self):
        """Wait for the calls that a killed module left running."""
        while any(map(self._is_call, Path("/proc").glob("[0-9]*/environ"))):
            time.sleep(0.02)

    def _is_call(self, environ):
        with suppress(OSError):
            variables = environ.read_bytes()
            return f"SIMULATED_HOST={self.folder}\0".encode() in variables and b"SIMULATED_UNIT=" not in variables
        return False

    def save(self, name="saved"):
        return shutil.copytree(self.folder, self.folder.with_name(f"{self.name}.{name}"), symlinks=True)

    def restore(self, saved=None):
        """Back to a saved folder, with empty logs."""
        stop_processes(self.folder)
        shutil.rmtree(self.folder)
        subprocess.run(["cp", "-a", saved or self.folder.with_name(f"{self.name}.saved"), self.folder], check=True)
        with self.state() as state:
            listeners = [unit for unit, one in state["units"].items() if "pid" in one]
        if listeners:
            self.run(["systemctl", "start", *listeners])
        self.clear_logs()

    def close(self):
        stop_processes(self.folder)
        self._reservation.close()
