"""Runs that change something."""

from __future__ import annotations

import itertools
import re
import time
from pathlib import Path

import yaml

from tests.live.harness import KEY, MODEL, OWNER, Agent

from .measure import judge, race, timed
from .rig import BASELINES, Rig

_names = (f"bench{number}" for number in itertools.count())


def first_reply(rig: Rig) -> None:
    host, image = rig.host, rig.host.variables["nemoclaw_image"]
    host.put(f"/home/{OWNER}/first_reply.sh", BASELINES / "first_reply.sh", OWNER, "755")
    host.put(f"/home/{OWNER}/policy.yaml", rig.policy_file.read_text(), OWNER, "600")
    host.put(f"/home/{OWNER}/openclaw.json", rig.agent.run("cat /etc/openclaw/openclaw.json").stdout, OWNER)

    def by_script() -> float:
        name = next(_names)
        line = f"OPENAI_API_KEY={KEY} ./first_reply.sh {name} {image} {rig.lab.endpoint.base_url} {MODEL}"
        seconds = timed(lambda: host.ssh(line, OWNER))
        Agent(host, workspace=name).openshell("sandbox", "delete", "openclaw")
        return seconds

    def by_playbook() -> float:
        name = next(_names)
        seconds = timed(lambda: rig.play("onboard.yml", nemoclaw_workspace=name, nemoclaw_dashboard_port=18790))
        rig.play("remove.yml", nemoclaw_workspace=name)
        return seconds

    found = race(
        "Image present, to first reply", {"script": by_script, "nemoclaw.fleet": by_playbook}, rig.rounds, False
    )
    judge("times the script", found["nemoclaw.fleet"].median / found["script"].median, at_most=1.25)


def preset(rig: Rig) -> None:
    """The rival is a sandbox of the same image, less the variable that quickens its supervisor's polling."""
    host, plain = rig.host, Agent(rig.host, "plain", "default")
    recipe = f"FROM {host.variables['nemoclaw_image']}\nENV OPENSHELL_POLICY_POLL_INTERVAL_SECS=10\n"
    host.run(["docker", "build", "--tag", "localhost/plain:1", "-"], stdin=recipe)
    host.put("/srv/without.yaml", rig.policy_file.read_text())
    rig.play("onboard.yml", nemoclaw_presets=["pypi"])
    host.put("/srv/with.yaml", yaml.safe_dump(rig.agent.policy))
    create = ["sandbox", "create", "--name", "plain", "--from", "localhost/plain:1", "--policy", "/srv/without.yaml"]
    plain.openshell(*create, "--detach", "--no-tty", "--", "sleep", "infinity")

    def by_cli(since_last_poll: float) -> float:
        plain.openshell("policy", "set", "plain", "--policy", "/srv/without.yaml", "--wait")  # Ends on a poll.
        time.sleep(since_last_poll)
        return timed(lambda: plain.openshell("policy", "set", "plain", "--policy", "/srv/with.yaml", "--wait"))

    def by_playbook() -> float:
        rig.play("onboard.yml")
        return timed(lambda: rig.play("onboard.yml", nemoclaw_presets=["pypi"]))

    rivals = {"--wait, just after a poll": lambda: by_cli(0), "--wait, between two polls": lambda: by_cli(5)}
    found = race("Adding a preset", {**rivals, "nemoclaw.fleet": by_playbook}, rig.rounds, warm_up=False)
    for rival in rivals:
        judge(f"times faster than {rival}", found[rival].median / found["nemoclaw.fleet"].median, at_least=3)
    plain.openshell("sandbox", "delete", "plain")
    rig.play("onboard.yml")


def model_switch(rig: Rig) -> None:
    turns: list[float] = []

    def switch() -> float:
        start = time.perf_counter()
        clock = {"ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callback"))}
        output = rig.play("onboard.yml", env=clock, nemoclaw_model=f"lab/{next(_names)}")
        turns.append(float(re.findall(r"^took ([\d.]+) .*Verify: ", output, re.MULTILINE)[0]))
        return time.perf_counter() - start - turns[-1]

    contenders = {"ping": rig.ping, "nemoclaw.fleet, less Verify": switch, "Verify": lambda: turns[-1]}
    found = race("Switching the model", contenders, rig.rounds)
    judge("times ping", found["nemoclaw.fleet, less Verify"].median / found["ping"].median, at_most=4)
    rig.play("onboard.yml")
