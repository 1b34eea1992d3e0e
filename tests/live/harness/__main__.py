"""Leave a lab up for work by hand: `python -m tests.live.harness up`, and later `down NUMBER`."""

import argparse
import os
import shlex
import signal
import sys
from pathlib import Path

from .lab import LABS, Lab
from .shell import LabError, wait_for


def up(variant, count):
    """Return once the lab is up. A child process stays, to run its servers."""
    ready, tell_ready = os.pipe()
    if os.fork():
        os.close(tell_ready)
        sys.exit(0 if os.read(ready, 1) else 1)
    os.setsid()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Lab() as lab:
        hosts = [lab.add_host(f"ws{number + 1}", variant) for number in range(count)]
        (lab.folder / "pid").write_text(str(os.getpid()))
        print(f"Lab {lab.number} is up. End it with: python -m tests.live.harness down {lab.number}")
        print(f"Onboard:   ansible-playbook -i {lab.inventory} onboard.yml")
        print(f"Endpoint:  {lab.endpoint.base_url} (GET or POST {lab.endpoint.url}/script)")
        for host in hosts:
            print(f"{host.name}:       {shlex.join(host.ssh_command())}   (or owner@, root@)", flush=True)
        with open(lab.folder / "lab.log", "w") as log:
            os.dup2(log.fileno(), sys.stdout.fileno())
            os.dup2(log.fileno(), sys.stderr.fileno())
        os.write(tell_ready, b"!")
        signal.pause()


def down(number):
    pid_file = LABS / str(number) / "pid"
    command = Path(f"/proc/{pid_file.read_text()}/cmdline") if pid_file.exists() else None
    if not (command and command.exists() and __package__ in command.read_text()):
        raise LabError(f"`up` has no lab {number} running.")
    os.kill(int(pid_file.read_text()), signal.SIGTERM)
    wait_for(lambda: not pid_file.exists(), f"lab {number} to end", timeout=180)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.live.harness", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    starting = commands.add_parser("up")
    starting.add_argument("variant", nargs="?", default="image", choices=["image", "docker", "bare"])
    starting.add_argument("--hosts", type=int, default=1)
    commands.add_parser("down").add_argument("number", type=int)
    options = parser.parse_args()
    try:
        up(options.variant, options.hosts) if options.command == "up" else down(options.number)
    except LabError as error:
        sys.exit(str(error))


main()
