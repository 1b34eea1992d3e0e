"""The `nemoclaw` command, as its owner runs it on the workstation."""

from __future__ import annotations

from tests.live.command_kit import install_on_hosts
from tests.live.harness import OWNER

from .measure import judge, race
from .rig import Rig


def command(rig: Rig) -> None:
    install_on_hosts(rig.lab).succeeded()

    def on_host(words: str) -> float:
        """Timed by the host's shell, which leaves out the cost of getting there."""
        return float(rig.host.run(f"TIMEFORMAT=%R; time nemoclaw {words}", OWNER).stderr.split()[-1])

    contenders = {"--help": lambda: on_host("--help"), "status": lambda: on_host("status")}
    found = race("The command", dict(contenders), rig.rounds * 2 + 1)
    judge("seconds for --help", found["--help"].median, at_most=0.2)
    judge("seconds for status", found["status"].median, at_most=0.5)
