"""The `nemoclaw` command, as its owner runs it on the workstation."""

from __future__ import annotations

from tests.live.command_kit import install_on_hosts

from .measure import judge, race
from .rig import Rig


def command(rig: Rig) -> None:
    install_on_hosts(rig.lab).succeeded()
    contenders = {"--help": lambda: rig.verb("--help"), "status": lambda: rig.verb("status")}
    found = race("The command", dict(contenders), rig.rounds * 2 + 1)
    judge("seconds for --help", found["--help"].median, at_most=0.2)
    judge("seconds for status", found["status"].median, at_most=0.5)
