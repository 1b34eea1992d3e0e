"""Whatever our checks accept must load in a real sandbox, and read back as unchanged."""

import json
import queue
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.normalise import normalise
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import render_policy
from tests.live.harness import ADMIN, OWNER, SANDBOX_IMAGE, Agent
from tests.policy_generator import accepted_policies

SEED, COUNT = 2027, 300
SANDBOXES = [f"bench{number}" for number in range(4)]
BASELINE = render_policy(load_blueprint(None, None), []).policy
# A sandbox can take `protocol: tcp` endpoints only if it was created with one.
FIRST_TCP = {"endpoints": [{"host": "db.lab.test", "port": 5432, "protocol": "tcp"}], "binaries": [{"path": "/**"}]}
# That takes a newer nft than Debian 12's, which knows the priority `dstnat` in this chain only by its number.
IMAGE = "localhost/lab-sandbox:tcp"
CONTAINERFILE = rf"""
FROM {SANDBOX_IMAGE}
USER root
RUN mv /usr/sbin/nft /usr/sbin/nft.real && install /dev/null /usr/sbin/nft \
 && printf '#!/bin/bash\nexec /usr/sbin/nft.real "${{@//dstnat/-100}}"\n' >/usr/sbin/nft
USER sandbox
"""


@pytest.fixture(scope="module")
def idle_sandboxes(lab, host):
    lab.tasks([{"ansible.builtin.include_role": {"name": "nemoclaw.fleet.openshell"}}], user=ADMIN).succeeded()
    host.run(["docker", "build", "--tag", IMAGE, "-"], stdin=CONTAINERFILE)
    policy = {**BASELINE, "network_policies": {"first": FIRST_TCP}}
    options = {"image": IMAGE, "command": ["sleep", "infinity"], "policy": policy}
    options["executable"] = Agent(host).executable
    options["gateway"] = Agent(host).gateway
    lab.tasks([{"nemoclaw.fleet.openshell_sandbox": {"name": name, **options}} for name in SANDBOXES]).succeeded()
    idle = queue.SimpleQueue()
    for name in SANDBOXES:
        idle.put(name)
    return idle


def disagreement(host, sandbox, policy):
    """What OpenShell made of the policy, unless it loaded it and reads it back the same."""

    def openshell(*arguments, **options):
        return Agent(host, sandbox, "default").openshell("policy", *arguments, **options)

    host.put(f"/tmp/{sandbox}.json", json.dumps(policy), user=OWNER)
    outcome = openshell("set", sandbox, "--policy", f"/tmp/{sandbox}.json", "--wait", check=False)
    if outcome.returncode:
        return " ".join(outcome.stderr.split())
    version = json.loads(openshell("get", sandbox, "--base", "-o", "json").stdout)["version"]
    live = json.loads(openshell("get", sandbox, "--rev", str(version), "--base", "-o", "json").stdout)
    if live["status"] != "loaded" or normalise(live["policy"]) != policy:
        return f"{live['status']}, and reads back as {json.dumps(normalise(live['policy']))}"
    return None


def test_accepted_policies_load_and_read_back_unchanged(host, idle_sandboxes):
    def attempt(policy):
        sandbox = idle_sandboxes.get()
        try:
            return disagreement(host, sandbox, policy)
        finally:
            idle_sandboxes.put(sandbox)

    policies = [normalise({**BASELINE, **normal}) for _, normal in accepted_policies(random.Random(SEED), COUNT)]
    with ThreadPoolExecutor(len(SANDBOXES)) as pool:
        outcomes = list(pool.map(attempt, policies))
    found = [
        f"{outcome}\n    {json.dumps(policy)}" for policy, outcome in zip(policies, outcomes, strict=True) if outcome
    ]
    assert not found, "\n".join(found)


def test_the_comparison_notices_a_policy_that_does_not_load(host, idle_sandboxes):
    broken = {**FIRST_TCP, "endpoints": [{"host": "db.lab.test", "port": 443, "protocol": "rest"}]}
    policy = normalise({**BASELINE, "network_policies": {"broken": broken}})
    assert "requires rules or access" in disagreement(host, SANDBOXES[0], policy).replace("│ ", "")
