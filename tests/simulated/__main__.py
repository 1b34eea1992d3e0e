"""Simulated workstations that outlast the command, for Molecule and for trying things by hand."""

import argparse
import shutil
from pathlib import Path

from .fleet import Fleet
from .standins.systemctl import stop_processes

parser = argparse.ArgumentParser(prog="python -m tests.simulated", description=__doc__)
parser.add_argument("action", choices=["up", "down"])
parser.add_argument("folder", type=lambda text: Path(text).resolve())
parser.add_argument("--hosts", type=int, default=1)
options = parser.parse_args()

if options.action == "up":
    options.folder.mkdir(parents=True)
    fleet = Fleet(options.folder)
    for number in range(options.hosts):
        fleet.add_host(f"ws{number + 1}")
    print(fleet.inventory)
elif states := list(options.folder.glob("hosts/*/state.json")):
    for state in states:
        stop_processes(state.parent)
    shutil.rmtree(options.folder)
