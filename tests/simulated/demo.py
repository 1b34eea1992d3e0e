"""`make demo`: the real playbook and modules on three simulated workstations."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.live.harness.playbook import environment

from .fleet import Fleet
from .workstation import PROJECT

SIMULATED = "The hosts are simulated: Docker, systemd, OpenShell, the agent and the model are stand-ins."


def announce(text):
    print(f"\n{'=' * 100}\n{text}\n{'=' * 100}", flush=True)


def onboard(fleet, *options):
    """Returns the names of the hosts on which the run changed something."""
    before = {name: host.contents() for name, host in fleet.hosts.items()}
    command = ["ansible-playbook", "-i", str(fleet.inventory), "onboard.yml", *options]
    print("$", *command, flush=True)
    if subprocess.call(command, cwd=PROJECT, env=environment(fleet), stdin=subprocess.DEVNULL):
        sys.exit("The playbook failed, which it never should in the demo. Its message is above.")
    return [name for name, host in fleet.hosts.items() if host.contents() != before[name]]


def expect(changed, wanted):
    if changed != wanted:
        sys.exit(f"That run should have changed {wanted or 'no host'}, and it changed {changed or 'none'}.")
    print(f"The hosts' files and services confirm it. Changed: {', '.join(changed) or 'nothing'}.")


def drift(first, second):
    first.allow_by_hand("paste.example.com")
    (provider,) = second.document("provider", "list")
    second.openshell("inference", "set", "--provider", provider["name"], "--model", "someone/else", "--no-verify")


def main():
    with tempfile.TemporaryDirectory(prefix="nemoclaw-demo-") as folder, Fleet(Path(folder)) as fleet:
        hosts = [fleet.add_host(f"simulated-{number}") for number in (1, 2, 3)]
        names = list(fleet.hosts)
        announce(f"1 of 4. Onboard three workstations: a canary first, then the rest.\n{SIMULATED}")
        expect(onboard(fleet), names)
        announce("2 of 4. Run it again. Nothing differs, so nothing changes.")
        expect(onboard(fleet), [])
        drift(hosts[0], hosts[1])
        announce(
            f"3 of 4. Someone opens a site on {names[0]} and switches the model on {names[1]}. A check finds both."
        )
        expect(onboard(fleet, "--check", "--diff"), [])
        announce("4 of 4. The next run puts both back.")
        expect(onboard(fleet), names[:2])
    announce(
        f"{SIMULATED}\nThe playbook and modules were the real ones. For a real agent on this machine: make onboard"
    )


if __name__ == "__main__":
    main()
