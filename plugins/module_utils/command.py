"""The `nemoclaw` command on a workstation: a virtual environment, and a launcher that names it."""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from .errors import FleetError
from .host.company import proxy_environment, trusted_certificates
from .host.packages import PackageManager
from .process import run
from .records import fingerprint, locked, make_folder, write_atomically
from .resource import Change, Resource, difference

MARK = "# Managed by nemoclaw.fleet."
LAUNCHER = Path("/usr/local/bin/nemoclaw")
PATIENCE = 1800
_PYTHONS = ("python3", "python3.14", "python3.13", "python3.12", "python3.11")


@dataclass
class Command(Resource[Optional[str]]):
    """The live state is the launcher's text. `identity` differs whenever `source` or its wheels do."""

    source: str
    identity: str
    python: str | None
    host: dict[str, Any]
    wheels: list[str] | None = None
    proxy_credentials: str = ""

    @property
    def folder(self) -> Path:
        return Path(self.host["install_dir"], ".command")  # No account's name starts with a dot.

    @property
    def environment(self) -> Path:
        return self.folder / fingerprint([self.identity, self.python])[:16]

    @property
    def launcher(self) -> str:
        program, state_dir = shlex.quote(str(self.environment / "bin/nemoclaw")), shlex.quote(self.host["state_dir"])
        return f'#!/bin/sh\n{MARK}\nNEMOCLAW_STATE_DIR={state_dir} exec {program} "$@"\n'

    def read(self) -> str | None:
        if not os.path.lexists(LAUNCHER):
            return None
        text = LAUNCHER.read_text(errors="replace") if LAUNCHER.is_file() else ""
        if MARK not in text:
            raise FleetError(f"{LAUNCHER} is another program, perhaps NVIDIA's. Remove it, or unset nemoclaw_command.")
        # An upgrade of the host's Python takes the environment's packages out of its sight.
        return text if self._runs() else "(does not run)"

    def _runs(self) -> bool:
        program = self.environment / "bin/nemoclaw"
        return (self.environment / "bin/python").exists() and program.exists() and run([str(program), "--help"]).rc == 0

    def compare(self, live: str | None) -> Change | None:
        return difference("command", {"launcher": live} if live else None, {"launcher": self.launcher})

    def apply(self, live: str | None, change: Change) -> None:
        os.umask(0o022)
        make_folder(self.folder, 0o755)
        with locked(self.folder / "lock"):
            run([self._python(), "-m", "venv", "--clear", str(self.environment)], timeout=PATIENCE).check()
            self._install()
            if not self._runs():
                raise FleetError(
                    f"{self.source} was installed, and gave no nemoclaw that runs. Check nemoclaw_command."
                )
            write_atomically(LAUNCHER, self.launcher.encode(), 0o755)
            for old in self.folder.iterdir():
                if old != self.environment and (old / "pyvenv.cfg").exists():
                    shutil.rmtree(old)

    def _install(self) -> None:
        pip = [str(self.environment / "bin/python"), "-m", "pip", "install", "--quiet", "--no-input"]
        environment = {**os.environ, **proxy_environment(self.host, self.proxy_credentials, "http", "https")}
        if self.host["ca"]:
            bundle = self.environment / "ca.pem"
            bundle.write_text(trusted_certificates(self.host))
            environment.update(PIP_CERT=str(bundle), GIT_SSL_CAINFO=str(bundle))
        run([*pip, "--disable-pip-version-check", *self._requirements()], env=environment, timeout=PATIENCE).check(
            "For a host with no package index, name a folder of wheels for its platform in nemoclaw_command."
        )

    def _requirements(self) -> list[str]:
        wheels = self.wheels or []
        own = [wheel for wheel in wheels if os.path.basename(wheel).startswith("nemoclaw_fleet-")]
        offline = ["--no-index", f"--find-links={os.path.dirname(wheels[0])}"] if len(wheels) > 1 else []
        return [*offline, "--", *(own or [self.source])]

    def _python(self) -> str:
        found = filter(None, map(shutil.which, [self.python] if self.python else _PYTHONS))
        python = next((one for one in found if run([one, "-c", "import tomllib"]).rc == 0), None)
        if python is None:
            raise FleetError(
                "The command needs Python 3.11 or newer. Install it, or name it in nemoclaw_command_python."
            )
        if run([python, "-c", "import ensurepip"]).rc:
            if not (self.host["install_packages"] and shutil.which("apt-get")):
                raise FleetError(f"{python} cannot make a virtual environment. Install python3-venv, then run again.")
            with tempfile.TemporaryDirectory() as scratch:
                manager = PackageManager(self.host, self.proxy_credentials, Path(scratch))
                manager.install([f"{os.path.basename(python)}-venv"], None)
        return python
