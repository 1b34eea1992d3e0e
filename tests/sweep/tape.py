"""A clean run of a playbook, recorded at `ssh`: what each login was sent, and the host just before it.

Playing one login again from there saves Ansible's start and every earlier step.
"""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

RECORDER = """\
#!/bin/bash
set -o pipefail
step={tape}/$(printf %03d "$(ls {tape} | wc -l)")
mkdir "$step" && cp -a {host} "$step/host" && printf '%s\\0' "$@" >"$step/args"
[ -t 0 ] && exec </dev/null
tee "$step/input" | {host}/ssh "$@" | tee "$step/output"
"""


@dataclass(frozen=True)
class Login:
    folder: Path
    after: Path  # The host as this login left it.
    earlier_calls: list[str]
    calls: list[str]

    @property
    def before(self):
        return self.folder / "host"

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def play(self, host):
        args = (self.folder / "args").read_text().split("\0")[:-1]
        with (self.folder / "input").open("rb") as sent:
            return subprocess.run(
                [host.folder / "ssh", *args], stdin=sent, capture_output=True, text=True, timeout=300, check=False
            )


def record(fleet, host, playbook):
    """Returns the logins that called `openshell`, `docker` or `systemctl`."""
    tape, recorder = fleet.folder / "tape", fleet.folder / "recorder"
    tape.mkdir()
    recorder.write_text(RECORDER.format(tape=shlex.quote(str(tape)), host=shlex.quote(str(host.folder))))
    recorder.chmod(0o755)
    host.clear_logs()
    fleet.playbook(playbook, extra_vars={"ansible_ssh_executable": recorder}).succeeded()
    folders = sorted(tape.iterdir())
    states = [*(folder / "host" for folder in folders), host.save("done")]
    so_far = [_calls(state) for state in states]
    logins = [
        Login(folder, states[number + 1], so_far[number], so_far[number + 1][len(so_far[number]) :])
        for number, folder in enumerate(folders)
    ]
    return [login for login in logins if login.calls]


def _calls(state):
    log = state / "log/calls"
    return [" ".join(json.loads(line)["argv"]) for line in log.read_text().splitlines()] if log.exists() else []
