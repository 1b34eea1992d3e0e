"""The run that administrators make every half hour."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
from pathlib import Path

import yaml

from tests.live.harness import OWNER
from tests.live.harness.cache import PROJECT
from tests.simulated.fleet import Fleet

from .measure import Contender, judge, race, timed
from .rig import BASELINES, Rig, ansible, unchanged


def one_host(rig: Rig) -> None:
    contenders: dict[str, Contender] = {
        "ping": rig.ping,
        "nemoclaw.fleet": lambda: unchanged(rig.play("onboard.yml")),
        "hand-written": lambda: rig.play(BASELINES / "handwritten.yml", **rig.by_hand),
    }
    if peer := _peer(rig):
        contenders["aknochow.openshell"] = peer
    found = race("Converged, 1 host", contenders, rig.rounds * 2 + 1)
    ours = found["nemoclaw.fleet"].median
    judge("times faster than hand-written", found["hand-written"].median / ours, at_least=4)
    judge("times ping", ours / found["ping"].median, at_most=1.6)
    if peer:
        judge("times faster than aknochow.openshell", found["aknochow.openshell"].median / ours, at_least=2)
        rig.host.run("openshell sandbox delete peer", OWNER)
    else:
        print("  aknochow.openshell: not run; BENCH_PEER is not set")


def _peer(rig: Rig) -> Contender | None:
    """BENCH_PEER is a folder that holds ansible_collections/aknochow/openshell, and its Python packages in sdk/."""
    if "BENCH_PEER" not in os.environ:
        return None
    folder = Path(os.environ["BENCH_PEER"])
    subprocess.run(["cp", "-r", folder / "sdk", rig.host.path("/opt/peer-sdk")], check=True)
    rig.host.run("python3 -m compileall -q /opt/peer-sdk")
    # Its probe needs something to answer, and a second OpenClaw would slow every contender.
    server = "mkdir /tmp/www; touch /tmp/www/health; exec python3 -m http.server -d /tmp/www 18789"
    rig.host.put(f"/home/{OWNER}/policy.yaml", rig.policy_file.read_text(), OWNER, "600")
    create = ["openshell", "sandbox", "create", "--name", "peer", "--from", rig.host.variables["nemoclaw_image"]]
    rig.host.run([*create, "--policy", "policy.yaml", "--detach", "--no-tty", "--", "sh", "-c", server], OWNER)
    paths = {"ANSIBLE_COLLECTIONS_PATH": f"{PROJECT / 'collections'}:{folder}"}
    return lambda: rig.play(BASELINES / "peer.yml", env=paths)


def twenty_hosts(rig: Rig) -> None:
    inventory = rig.aliases(20)
    rig.play(BASELINES / "handwritten.yml", **rig.by_hand)
    contenders: dict[str, Contender] = {
        "ping": lambda: rig.ping(*inventory),
        "nemoclaw.fleet": lambda: unchanged(rig.play("onboard.yml", *inventory)),
        "hand-written": lambda: rig.play(BASELINES / "handwritten.yml", *inventory, **rig.by_hand),
    }
    found = race("Converged, 20 names for one host", contenders, rig.rounds, warm_up=False)
    judge("times faster than hand-written", found["hand-written"].median / found["nemoclaw.fleet"].median, at_least=8)


def two_hundred_simulated() -> None:
    print("\nConverged, names for one simulated host: one run each")
    per_host = {}
    with tempfile.TemporaryDirectory() as folder, Fleet(Path(folder)) as fleet:
        host = fleet.add_host()
        fleet.onboard().succeeded()
        for count in (20, 200):
            hosts = {f"ws{number}": {} for number in range(count)}
            fleet.inventory.write_text(
                yaml.safe_dump({"all": {"vars": {**fleet.variables, **host.variables}, "hosts": hosts}})
            )
            with _PeakMemory() as memory:
                seconds = timed(lambda: unchanged(ansible(fleet, "onboard.yml")))
            per_host[count] = seconds / count, memory.megabytes / count
            print(
                f"  {count} hosts: {seconds:.1f} s, and {memory.megabytes:.0f} MB at most in ansible-playbook",
                flush=True,
            )
    judge("time per host, 200 over 20", per_host[200][0] / per_host[20][0], at_most=1)
    judge("memory per host, 200 over 20", per_host[200][1] / per_host[20][1], at_most=1)


class _PeakMemory(threading.Thread):
    """Watches the largest resident size of this process's children."""

    def __enter__(self) -> _PeakMemory:
        self.megabytes, self._done = 0.0, threading.Event()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self.join()

    def run(self) -> None:
        while not self._done.wait(0.5):
            sizes = subprocess.run(["ps", "--ppid", str(os.getpid()), "-o", "rss="], capture_output=True, check=False)
            self.megabytes = max([self.megabytes, *(int(size) / 1024 for size in sizes.stdout.split())])
