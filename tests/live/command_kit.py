"""What the tests of the command, the plugin and migration share: the built wheel, a terminal and a browser."""

import contextlib
import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
import uuid
from pathlib import Path

from tests.live.harness import ADMIN, OWNER, SANDBOX_IMAGE, cache, wait_for
from tests.live.harness.shell import require, sh

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
HOST_PYTHON = "3.13"
PATIENCE = 900


@functools.cache
def wheelhouse():
    """This clone's wheel, and all that it needs on a test host. Only filling the cache uses the network."""
    project = tomllib.loads((cache.PROJECT / "pyproject.toml").read_text())
    needs, builders = project["project"]["dependencies"], project["build-system"]["requires"]

    def download(folder):
        sh(*PIP, "download", f"--dest={folder}/host", f"--python-version={HOST_PYTHON}", "--only-binary=:all:", *needs)
        sh(*PIP, "download", f"--dest={folder}/build", *builders)

    downloaded = cache.cached("wheels", (needs, builders, HOST_PYTHON, sys.version), download)
    scratch = tempfile.TemporaryDirectory()
    shutil.copytree(downloaded / "host", scratch.name, dirs_exist_ok=True)
    offline = ["--no-deps", "--no-index", f"--find-links={downloaded}/build"]
    sh(*PIP, "wheel", *offline, f"--wheel-dir={scratch.name}", cache.PROJECT)
    return scratch


def install_on_hosts(lab):
    role = {"name": "nemoclaw.fleet.nemoclaw", "tasks_from": "command"}
    return lab.tasks(
        [{"ansible.builtin.import_role": role}], user="admin", extra_vars={"nemoclaw_command": wheelhouse().name}
    )


def lab_settings(lab, host, path, user):
    """A file for `--set @FILE`, with what a host of the lab needs beyond the defaults, and its own mirror."""
    variables = {**lab.variables, **host.variables}
    mirror = Path(variables["openshell_mirror"])
    if mirror.is_dir():
        variables["openshell_mirror"] = lab.serve(mirror).url
    kept = ("openshell_", "nemoclaw_cpu", "nemoclaw_image", "nemoclaw_start_timeout", "nemoclaw_turn_timeout")
    settings = {name: value for name, value in variables.items() if name.startswith(kept) and name != "openshell_user"}
    host.put(path, json.dumps(settings, default=str), user)


def install_openclaw(host):
    """Node and OpenClaw on the host itself, copied out of the sandbox's image."""
    host.run(
        f"""set -e
        container=$(docker create {SANDBOX_IMAGE})
        docker cp -q $container:/usr/local /opt/openclaw && docker rm $container
        ln -s /opt/openclaw/bin/node /usr/local/bin/node
        ln -s /opt/openclaw/lib/nemoclaw/node_modules/openclaw/openclaw.mjs /usr/local/bin/openclaw
        printf 'DO_NOT_TRACK=1\\nOPENCLAW_NO_AUTO_UPDATE=1\\nOPENCLAW_DISABLE_BONJOUR=1\\n' >>/etc/environment
    """,
        timeout=PATIENCE,
    )


def ready_to_migrate(lab, host, model, key):
    """The admin's own OpenClaw, set up but not started, beside the command and its `lab.json`."""
    install_on_hosts(lab).succeeded()
    install_openclaw(host)
    lab_settings(lab, host, f"/home/{ADMIN}/lab.json", ADMIN)
    host.run(f"apt-get update && apt-get install --yes dbus-user-session && loginctl enable-linger {ADMIN}")
    host.run(f"systemctl restart user@$(id -u {ADMIN})")
    openclaw = on_host(host, "openclaw", user=ADMIN)
    custom = [f"--custom-base-url={lab.endpoint.base_url}", f"--custom-model-id={model}", f"--custom-api-key={key}"]
    skips = [f"--skip-{part}" for part in ("daemon", "health", "ui", "skills", "search", "channels")]
    openclaw("onboard", "--non-interactive", "--accept-risk", "--auth-choice=custom-api-key", *custom, *skips)
    return openclaw


def install_plugin(host, user):
    host.ssh('openclaw plugins install --force --accept-capabilities "$(nemoclaw plugin)"', user, timeout=PATIENCE)


class Command:
    """A program and its leading arguments. Calling it checks the exit code."""

    def __init__(self, run, *leading):
        self._run, self._leading = run, leading

    def __call__(self, *args, rc=0, stdin=""):
        done = self._run([*self._leading, *map(str, args)], stdin)
        assert done.returncode == rc, done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


def on_host(host, *leading, user=OWNER):
    return Command(
        lambda argv, stdin: host.ssh(shlex.join(argv), user, check=False, stdin=stdin, timeout=PATIENCE), *leading
    )


class Controller:
    """The wheel, installed in a folder of its own and called from another."""

    def __init__(self, folder):
        self.folder = folder
        sh(*PIP, "install", "--no-deps", f"--target={folder}/site", *Path(wheelhouse().name).glob("nemoclaw_fleet-*"))
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "XDG_"))}
        self.options = {"cwd": folder, "env": {**kept, "HOME": str(folder), "PYTHONPATH": f"{folder}/site"}}
        self.program = f"{folder}/site/bin/nemoclaw"
        self.nemoclaw = Command(
            lambda argv, stdin: sh(*argv, check=False, stdin=stdin, timeout=PATIENCE, **self.options), self.program
        )


class Terminal:
    """A user's login shell on a host, in tmux."""

    def __init__(self, host, user):
        self._tmux = functools.partial(self._call, host, user, uuid.uuid4().hex)
        self._tmux("new-session", "-d", "-x", "160", "-y", "200")

    @staticmethod
    def _call(host, user, server, *args):
        return host.ssh(shlex.join(["tmux", "-L", server, *args]), user).stdout

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J")

    def start(self, line):
        """On a clear screen. The exit code follows, as `[exit N]`."""
        self._tmux("send-keys", "-R", "", ";", "clear-history")
        self.type(f"""sh -c {shlex.quote(f"trap : INT; {line}; echo [exit $?]")}""")

    def type(self, text):
        self._tmux("send-keys", "-l", text, ";", "send-keys", "Enter")

    def press(self, key):
        self._tmux("send-keys", key)

    def expect(self, text, timeout=PATIENCE):
        def shown():
            screen = self.screen
            assert text in screen or "\n[exit " not in screen, screen
            return screen if text in screen else None

        try:
            return wait_for(shown, f"{text!r} on the terminal", timeout=timeout, interval=0.5)
        except TimeoutError as error:
            raise AssertionError(f"{error}:\n{self.screen.strip()}") from None

    def answer(self, question, text):
        self.expect(question)
        self.type(text)

    def close(self):
        self._tmux("kill-server")


class Browser:
    """Headless Chromium, driven through its DevTools pipe. `prefix` puts it on a host's network."""

    def __init__(self, profile, prefix=()):
        require(chromium="chromium")
        flags = "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking"
        flags += " --disable-component-update --disable-sync --no-proxy-server --remote-debugging-pipe"
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        command = ["chromium", *flags.split(), only_loopback, f"--user-data-dir={profile}"]
        self._process = subprocess.Popen(
            [*prefix, "sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._number, self._session = 0, {}

    def _call(self, method, **params):
        self._number += 1
        self._process.stdin.write(
            json.dumps({"id": self._number, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        self._process.stdin.flush()
        while True:
            message = json.loads(b"".join(iter(lambda: self._process.stdout.read(1) or b"\0", b"\0")))
            if message.get("id") == self._number:
                return message.get("result", {})

    def _evaluate(self, script):
        return self._call("Runtime.evaluate", expression=script).get("result", {}).get("value")

    def chat(self, url, message, reply):
        """Open the dashboard, send a message, and wait until the page shows the reply."""
        target = self._call("Target.createTarget", url=url)["targetId"]
        self._session = self._call("Target.attachToTarget", targetId=target, flatten=True)
        box = "document.querySelector('.agent-chat__composer-combobox > textarea:not(:disabled)')"

        def page():
            return self._evaluate("document.body.innerText") or ""

        def answered():
            if self._evaluate(f"{box}.value"):
                self._call(
                    "Input.dispatchKeyEvent", type="keyDown", key="Enter", code="Enter", windowsVirtualKeyCode=13
                )
            return reply in page()

        try:
            wait_for(lambda: self._evaluate(f"{box}.focus() ?? true") is True, "the text box", timeout=120, interval=2)
            self._call("Input.insertText", text=message)
            wait_for(answered, "the reply", timeout=180, interval=2)
        except TimeoutError as error:
            raise AssertionError(f"{error}. The page shows:\n{page()}") from None

    def close(self):
        self._session = {}
        with contextlib.suppress(ValueError):
            self._call("Browser.close")
        self._process.communicate(timeout=60)
