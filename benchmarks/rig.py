"""One onboarded live host, set up so that every contender logs in the same way and finds its job already done."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from tests.live.harness import OWNER, Agent, Lab
from tests.live.harness.cache import PROJECT
from tests.live.harness.playbook import environment

BASELINES = Path(__file__).with_name("baselines")


def ansible(fleet: Any, playbook: str | Path, *args: str, env: dict[str, str] | None = None, **variables: Any) -> str:
    """Run a playbook with nothing added to watch it. A failed run is no measurement."""
    argv = ["ansible-playbook", str(playbook), "--extra-vars", json.dumps(variables), *args]
    done = subprocess.run(
        argv,
        cwd=PROJECT,
        env={**environment(fleet), **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise SystemExit(f"{playbook} failed:\n{done.stdout[-3000:]}{done.stderr[-1000:]}")
    return done.stdout


def unchanged(output: str) -> None:
    if "changed: [" in output:
        raise SystemExit(f"The host was meant to be converged:\n{output[-3000:]}")


class Rig:
    def __init__(self, lab: Lab, rounds: int) -> None:
        self.lab, self.rounds = lab, rounds
        self.host = lab.add_host()
        # The baselines log in as the owner and use sudo, so everyone does.
        self.host.put("/etc/sudoers.d/owner", f"{OWNER} ALL=(ALL:ALL) NOPASSWD: ALL\n", mode="440")
        self.host.put("/etc/ssh/sshd_config.d/bench.conf", "MaxSessions 100\nMaxStartups 100\n")
        self.host.run("systemctl reload ssh && apt-get update && apt-get install --yes python3-apt")
        lab.variables.update(ansible_user=OWNER, nemoclaw_upkeep=True, nemoclaw_backup_interval="never")
        lab.variables["nemoclaw_status_cache"] = str(lab.folder / "status")
        lab.onboard().succeeded()
        self.agent = Agent(self.host)
        self.policy_file = lab.folder / "policy.yaml"
        self.policy_file.write_text(yaml.safe_dump(self.agent.policy))
        self.by_hand = {
            "workspace": self.agent.workspace,
            "sandbox": self.agent.name,
            "provider": self.agent.document("provider", "list")[0]["name"],
            "gateway_unit": f"nemoclaw-gateway-{OWNER}.service",
            "policy_file": str(self.policy_file),
        }

    def play(self, playbook: str | Path, *args: str, env: dict[str, str] | None = None, **variables: Any) -> str:
        return ansible(self.lab, playbook, *args, env=env, **variables)

    def ping(self, *args: str) -> None:
        self.play(BASELINES / "ping.yml", *args)

    def verb(self, words: str) -> float:
        """Seconds for the owner's `nemoclaw`, by the host's shell, which leaves out the cost of getting there."""
        return float(self.host.run(f"TIMEFORMAT=%R; time nemoclaw {words}", OWNER).stderr.split()[-1])

    def aliases(self, count: int) -> Sequence[str]:
        """Arguments for an inventory of `count` names for the one host."""
        variables = {**self.lab.variables, **self.host.variables, "ansible_host": self.host.address}
        path = self.lab.folder / f"aliases-{count}.yml"
        path.write_text(yaml.safe_dump({"all": {"vars": variables, "hosts": {f"ws{n}": {} for n in range(count)}}}))
        return ["--inventory", str(path)]
