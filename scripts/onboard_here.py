"""`make onboard`: runs onboard.yml on this machine, asking for the sudo password and the API key only if it must."""

import getpass
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from plugins.module_utils.host.preflight import landlock_abi

INVENTORY = Path(__file__).with_name("this_machine.ini")
ELSEWHERE = (
    "Nothing was changed. `make demo` shows the playbook on simulated workstations. To onboard other machines:\n"
    "  .venv/bin/ansible-playbook -i INVENTORY onboard.yml"
)
NEEDS_A_KEY = re.compile(r"There\s+is\s+no\s+API\s+key|Check\s+the\s+key")


def obstacle() -> str | None:
    """Why this machine cannot host a sandbox. The playbook's own preflight checks the rest."""
    if sys.platform != "linux":
        return "it does not run Linux"
    if not Path("/run/systemd/system").is_dir():
        return "it was not booted with systemd"
    if landlock_abi() < 1:
        return "its kernel has no Landlock"
    if os.geteuid() != 0 and not shutil.which("sudo"):
        return "it has no sudo, which the playbook needs"
    return None


def sudo_needs_a_password() -> bool:
    # A password that sudo remembers for this terminal would not reach Ansible's own calls.
    return os.geteuid() != 0 and subprocess.call(["sudo", "-k", "-n", "true"], stderr=subprocess.DEVNULL) != 0


def ask(what: str, otherwise: str) -> str:
    if not sys.stdin.isatty():
        sys.exit(f"There is no terminal on which to ask for {what}. {otherwise}")
    return getpass.getpass(f"Enter {what}: ")


@dataclass
class Playbook:
    arguments: list[str]
    password: str = field(default="", repr=False)
    key: str = field(default="", repr=False)

    def run(self, *more: str, show: bool = True) -> tuple[int, str]:
        """The password goes through a pipe and the key through the environment, so neither is in an argument."""
        argv = ["ansible-playbook", "--inventory", str(INVENTORY), "onboard.yml", *self.arguments, *more]
        env = {**os.environ, "PYTHONUNBUFFERED": "1", "ANSIBLE_FORCE_COLOR": str(show and sys.stdout.isatty())}
        if self.password:
            argv.append("--become-password-file=-")
        if self.key:
            argv += ["--extra-vars", """{"nemoclaw_api_key": "{{ lookup('env', 'NEMOCLAW_TYPED_KEY') }}"}"""]
            env["NEMOCLAW_TYPED_KEY"] = self.key
        reading, writing = os.pipe()
        os.write(writing, self.password.encode())
        os.close(writing)
        with (
            open(reading) as stdin,
            subprocess.Popen(
                argv, env=env, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            ) as child,
        ):
            output = ""
            for line in child.stdout or ():
                output += line
                if show:
                    print(line, end="", flush=True)
        return child.returncode, re.sub(r"\x1b\[[0-9;]*m", "", output)


def main() -> int:
    if reason := obstacle():
        sys.exit(f"This machine cannot host a sandbox: {reason}.\n{ELSEWHERE}")
    playbook = Playbook(sys.argv[1:])
    if sudo_needs_a_password():
        playbook.password = ask("your sudo password", "Run this in one, or allow sudo without a password.")
    print("Checking this machine ...", flush=True)
    rc, output = playbook.run("--check", show=False)
    if rc and NEEDS_A_KEY.search(output):
        playbook.key = ask(
            "the API key (for the default profile, from https://build.nvidia.com)",
            "Set the profile's variable, which is NVIDIA_API_KEY for the default one.",
        )
    while True:
        rc, output = playbook.run()
        if rc and "This host is not ready" in " ".join(output.split()):
            print(ELSEWHERE.removeprefix("Nothing was changed. "), file=sys.stderr)
        if not (rc and NEEDS_A_KEY.search(output) and sys.stdin.isatty()):
            return rc
        playbook.key = getpass.getpass("Enter another API key to try again, or nothing to stop: ")
        if not playbook.key.strip():
            return rc


if __name__ == "__main__":
    sys.exit(main())
