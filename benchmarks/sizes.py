"""Each playbook, public module and reading verb: on a small host, over a slow link, and on a crowded host."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from tests.live.command_kit import install_on_hosts
from tests.live.harness import OWNER, wait_for

from .measure import Contender, time_each
from .rig import Rig

SANDBOXES, RULES, REQUESTS = 150, 500, 200
VERBS = ("status", "list", "approvals", "policy show", "model", "logs --sandbox", "backup --list", "connect -- true")
_numbers = itertools.count()


def sizes(rig: Rig) -> None:
    install_on_hosts(rig.lab).succeeded()
    time_each("A small host", _everything(rig))
    direct = rig.lab.variables["ansible_ssh_args"]
    relay = f"{sys.executable} {Path(__file__).with_name('slow_link.py')} %h %p"
    _set(rig, ansible_ssh_args=f"{direct.replace('%r@%h', 'slow')} -o 'ProxyCommand={relay}'")
    rig.ping()
    time_each("Over a slow link", _playbooks(rig))
    _set(rig, ansible_ssh_args=direct)
    _crowd(rig)
    time_each(f"{SANDBOXES} sandboxes, {RULES} rules and {REQUESTS} requests", _everything(rig))


def _everything(rig: Rig) -> Iterator[tuple[str, Contender]]:
    return itertools.chain(_playbooks(rig), _modules(rig), _verbs(rig))


def _set(rig: Rig, **variables: Any) -> None:
    rig.lab.variables.update(variables)
    rig.lab.write_inventory()


def _playbooks(rig: Rig) -> Iterator[tuple[str, Contender]]:
    site, presets = f"asked{next(_numbers)}.lab.test", rig.lab.variables.get("nemoclaw_presets", [])
    rig.agent.fetch(f"http://{site}/")
    rig.agent.pending_rule(site, 80)
    yield "ping", rig.ping
    yield "onboard.yml, converged", lambda: rig.play("onboard.yml")
    yield "onboard.yml, a new preset", lambda: rig.play("onboard.yml", nemoclaw_presets=[*presets, "npm"])
    rig.play("onboard.yml")
    yield "status.yml", lambda: rig.play("status.yml", nemoclaw_html_file=str(rig.lab.folder / "fleet.html"))
    yield "approvals.yml, to list", lambda: rig.play("approvals.yml")
    yield "approvals.yml, to approve", lambda: rig.play("approvals.yml", nemoclaw_approve=f"{site}:80")
    yield "approvals.yml, to revoke", lambda: rig.play("approvals.yml", nemoclaw_revoke=site)
    yield "audit.yml", lambda: rig.play("audit.yml")
    yield "backup.yml", lambda: rig.play("backup.yml")


def _modules(rig: Rig) -> Iterator[tuple[str, Contender]]:
    agent, file = rig.agent, rig.lab.folder / "module.yml"
    inside = {"workspace": agent.workspace, "sandbox": agent.name}
    modules: dict[str, dict[str, Any]] = {
        "openshell_info": {"workspace": agent.workspace},
        "openshell_workspace": {"name": agent.workspace},
        "openshell_provider": {"workspace": agent.workspace, "name": "gone", "state": "absent"},
        "openshell_sandbox": {"workspace": agent.workspace, "name": "gone", "state": "absent"},
        "openshell_policy": {**inside, "policy": agent.policy},
        "openshell_exec": {**inside, "argv": ["true"]},
        "openshell_copy": {**inside, "src": __file__, "dest": f"/tmp/{next(_numbers)}"},  # noqa: S108
    }
    for name, options in modules.items():
        task = {f"nemoclaw.fleet.{name}": {"executable": agent.executable, "gateway": agent.gateway, **options}}
        file.write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": [task]}]))
        yield name, lambda: rig.play(file)


def _verbs(rig: Rig) -> Iterator[tuple[str, Contender]]:
    for verb in VERBS:
        yield f"nemoclaw {verb}", partial(rig.verb, verb)


def _crowd(rig: Rig) -> None:
    agent, preset = rig.agent, rig.lab.folder / "many.yaml"
    endpoint = {"port": 443, "protocol": "rest", "enforcement": "enforce", "access": "read-only"}
    rules = {
        f"site{n}": {"endpoints": [{**endpoint, "host": f"site{n}.test"}], "binaries": [{"path": "/usr/bin/curl"}]}
        for n in range(RULES)
    }
    preset.write_text(yaml.safe_dump({"network_policies": rules}))
    agent.run(f"for n in $(seq {REQUESTS}); do curl -s http://pending$n.lab.test/ >/dev/null; done")

    def pending() -> int:
        return int(agent.openshell("rule", "get", agent.name, "--status", "pending").stdout.count("Chunk: "))

    wait_for(lambda: pending() >= REQUESTS, "the requests to be listed", 600, interval=2)
    _set(rig, nemoclaw_presets=[str(preset)])
    rig.play("onboard.yml")
    # They are stopped, as the machine could not run them all. Their names sort before the agent's.
    rig.host.put(f"/home/{OWNER}/policy.yaml", rig.policy_file.read_text(), OWNER, "600")
    create = ["--from", rig.host.variables["nemoclaw_image"], "--policy", "policy.yaml", "--detach", "--no-tty"]
    for number in range(SANDBOXES - 1):
        agent.openshell("sandbox", "create", "--name", f"a{number}", *create, "--", "sleep", "infinity")
        agent.openshell("sandbox", "stop", f"a{number}")
