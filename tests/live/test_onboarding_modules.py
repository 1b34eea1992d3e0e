"""The public modules against a real gateway, through a CLI that misbehaves."""

import json

import pytest

from tests.live.harness import OWNER, SANDBOX_IMAGE, Agent

WRAPPER = "/home/owner/faulty-openshell"
CALLS = "/home/owner/calls"
WRITES = {"add", "create", "set", "update", "delete", "approve", "reject", "stop", "start"}

CONFINEMENT = {
    "version": 1,
    "filesystem_policy": {"read_only": ["/usr", "/lib", "/etc"], "read_write": ["/sandbox", "/tmp", "/dev/null"]},
    "landlock": {"compatibility": "hard_requirement"},
    "process": {"run_as_user": "sandbox", "run_as_group": "sandbox"},
}
CURL = [{"path": "/usr/bin/curl"}]
NETWORK = {
    "version": 1,
    "network_policies": {"a": {"endpoints": [{"host": "a.lab.test", "port": 80}], "binaries": CURL}},
}
OTHER_NETWORK = json.loads(json.dumps(NETWORK).replace("a.lab.test", "b.lab.test"))
SANDBOX = {"image": SANDBOX_IMAGE, "command": ["sleep", "infinity"]}
PROVIDER = {"type": "openai", "credentials": {"OPENAI_API_KEY": "module-test-key"}}

CHANGES = {
    "gateway": {"name": "second", "endpoint": "https://127.0.0.1:17670"},
    "workspace": {"name": "second"},
    "provider": {"name": "second", **PROVIDER},
    "inference": {"provider": "first", "model": "second", "probe": False},
    "sandbox": {"name": "second", **SANDBOX},
    "policy": {"sandbox": "first", "policy": OTHER_NETWORK},
}


@pytest.fixture(scope="module")
def sandbox(lab, host):
    """A gateway from the role openshell alone, with a provider and a plain sandbox."""
    lab.tasks([{"ansible.builtin.import_role": {"name": "nemoclaw.fleet.openshell"}}], user="admin").succeeded()
    sandbox = Agent(host, "first", "default")
    provider = task(sandbox, "provider", name="first", **PROVIDER)
    lab.tasks(
        [provider, task(sandbox, "sandbox", name="first", policy={**CONFINEMENT, **NETWORK}, **SANDBOX)]
    ).succeeded()
    return sandbox


def task(agent, module, /, **options):
    cli = {"executable": agent.executable} | ({} if module == "gateway" else {"gateway": agent.gateway})
    return {f"nemoclaw.fleet.openshell_{module}": {**cli, **options}}


@pytest.fixture
def through(lab, host, sandbox):
    """Runs a module on a CLI that first runs a piece of shell, with $verb set to the likes of create or list."""

    def run(fault, module, **options):
        script = f"""#!/bin/bash
            for verb; do [[ $verb =~ ^({"|".join(WRITES)}|list|get|exec|status)$ ]] && break; done
            echo "$verb" >>{CALLS}
            {fault}
            exec {sandbox.executable} "$@"
        """
        host.put(WRAPPER, script, OWNER, "755")
        host.put(CALLS, "", OWNER)
        run = lab.tasks([task(sandbox, module, **{"executable": WRAPPER, "call_timeout": 5, **options})], timeout=120)
        return run, WRITES & set(host.get(CALLS).split())

    return run


@pytest.mark.parametrize("module", CHANGES)
def test_requirement_06_a_cli_that_exits_0_and_does_nothing_fails_the_task(through, module):
    run, writes = through(f"[[ $verb =~ ^({'|'.join(WRITES)})$ ]] && exit 0", module, **CHANGES[module])
    run.failed()
    assert writes, run.output


@pytest.mark.parametrize("garbage", ["", '[{"name": "fir', "Error: upstream reset"], ids=["empty", "cut", "error"])
@pytest.mark.parametrize("module", CHANGES)
def test_requirement_07_no_write_follows_an_unreadable_read(through, module, garbage):
    reads = "get" if module in ("policy", "inference") else "list"
    run, writes = through(f"[[ $verb = {reads} ]] && printf %s '{garbage}' && exit 0", module, **CHANGES[module])
    assert reads in run.failed().failure
    assert writes == set()


def test_requirement_08_a_cli_that_reads_stdin_to_its_end_succeeds(through):
    run, _ = through("cat >/dev/null", "exec", sandbox="first", argv=["cat"])
    run.succeeded()


def test_requirement_08_a_stalled_cli_fails_and_names_the_step(through):
    run, _ = through("[[ $verb = create ]] && sleep 600", "workspace", name="stalled")
    assert "workspace create" in run.failed().failure


def test_requirement_21_start_time_sections_are_carried_forward(lab, sandbox):
    def apply(policy):
        return lab.tasks([task(sandbox, "policy", sandbox="first", policy=policy)])

    assert "/proc" in sandbox.policy["filesystem_policy"]["read_only"], "OpenShell adds it at the start"
    assert apply({**CONFINEMENT, **NETWORK}).succeeded().changed == []
    assert apply(OTHER_NETWORK).succeeded().changed
    assert apply(OTHER_NETWORK).succeeded().changed == []
    assert sandbox.destinations == {("b.lab.test", 80)}
    assert sandbox.policy["process"] == CONFINEMENT["process"]
    assert "Replace" in apply({**NETWORK, "process": {"run_as_user": "1234", "run_as_group": "1234"}}).failed().failure
    apply(NETWORK).succeeded()
