"""What the agent may reach: presets, approvals, and edits by hand."""

import shlex

import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import read_folder
from tests.live.harness import OWNER, wait_for
from tests.live.harness.cache import PROJECT

PAGE = "The page behind the proxy."


@pytest.fixture
def server(lab, agent):
    """A server that no rule lists. Each test starts with the baseline, and with no rule approved or pending."""
    yield lab.serve(PAGE)
    for status in ("approved", "pending"):
        for chunk in agent.openshell("rule", "get", agent.name, "--status", status).stdout.split("Chunk: ")[1:]:
            agent.openshell("rule", "reject", agent.name, "--chunk-id", chunk.split()[0])
    lab.onboard().succeeded()
    assert agent.destinations == set()


@pytest.fixture
def preset(tmp_path, server):
    """Writes a preset that lets curl reach NAME.lab.test, which is the test server."""

    def write(name, rule=None):
        endpoint = {"host": f"{name}.lab.test", "port": server.port}
        rules = {rule or name: {"endpoints": [endpoint], "binaries": [{"path": "/usr/bin/curl"}]}}
        path = tmp_path / f"{name}.yaml"
        path.write_text(yaml.safe_dump({"preset": {"name": name, "description": name}, "network_policies": rules}))
        return path

    return write


def approve_in_term(host, agent, destination):
    def screen():
        return host.run("tmux capture-pane -p", OWNER).stdout

    def press(*keys, once_it_shows):
        wait_for(lambda: once_it_shows in screen(), f"openshell term to show {once_it_shows!r}", timeout=30)
        host.run(["tmux", "send-keys", *keys], OWNER)

    host.run(["tmux", "new-session", "-d", "-x", "160", "-y", "45", shlex.join([*agent.cli, "term"])], OWNER)
    press("Space", once_it_shows="press any key")
    press("BTab", "Enter", once_it_shows="1 pending rule")
    press("r", once_it_shows="[r] Rules")
    press("a", once_it_shows=f"{destination} [L4]")
    press("q", once_it_shows="[approved]")


def test_the_agents_request_is_denied_then_approved_in_openshell_term_and_succeeds(host, agent, endpoint, server):
    def agent_fetches():
        endpoint.call_tool("exec", command=f"curl -s {server.url}/")
        return agent.ask("Fetch the page.")

    assert "policy_denied" in agent_fetches()
    assert server.requests == []
    agent.pending_rule(server.address, server.port)
    approve_in_term(host, agent, f"{server.address}:{server.port}")
    wait_for(lambda: PAGE in agent_fetches(), "the approval to load")
    assert len(server.requests) == 1


def test_the_agents_own_web_fetch_goes_through_the_policy(agent, endpoint, server):
    endpoint.call_tool("tool_call", id="web_fetch", args={"url": f"http://wiki.lab.test:{server.port}/"})
    assert "403" in agent.ask("Fetch the page.")
    assert agent.pending_rule("wiki.lab.test", server.port)
    assert server.requests == []


def test_approvals_survive_unwidened_until_the_sandbox_restarts(lab, agent, endpoint, server, preset):
    def assert_approvals_as_given():
        assert agent.fetch(server.url) == PAGE
        assert "ssrf_denied" in agent.fetch(f"http://private.lab.test:{server.port}/")

    blueprint = read_folder(PROJECT / "blueprints/default")
    agent.approve(server.address, server.port)
    agent.approve("private.lab.test", server.port)
    assert_approvals_as_given()

    assert lab.onboard().succeeded().changed == []
    assert_approvals_as_given()

    presets = [preset("wiki")]
    assert lab.onboard("--diff", nemoclaw_presets=presets).succeeded().performed == {"record", "policy"}
    assert agent.fetch(f"http://wiki.lab.test:{server.port}/") == PAGE
    assert_approvals_as_given()
    assert endpoint.calls == []
    assert lab.onboard(nemoclaw_presets=presets).succeeded().changed == []
    assert read_folder(PROJECT / "blueprints/default") == blueprint

    agent.restart()
    assert lab.onboard(nemoclaw_presets=presets).succeeded().changed
    assert agent.destinations == {("wiki.lab.test", server.port)}
    assert "policy_denied" in agent.fetch(server.url)


def test_requirement_20_each_step_gives_the_exact_set_of_rules(lab, agent, server, preset):
    wiki, docs, by_hand = ((f"{name}.lab.test", server.port) for name in ("wiki", "docs", "by-hand"))
    approved = (server.address, server.port)
    both = [preset("wiki"), preset("docs")]
    lab.onboard(nemoclaw_presets=both).succeeded()
    assert agent.destinations == {wiki, docs}

    agent.approve(*approved)
    agent.add_rule_by_hand(*by_hand)
    check = lab.onboard("--check", "--diff", nemoclaw_presets=both).succeeded()
    assert [line for line in check.output.splitlines() if line.startswith("-") and "by-hand.lab.test" in line]
    assert agent.destinations == {wiki, docs, approved, by_hand}

    lab.onboard(nemoclaw_presets=both).succeeded()
    assert agent.destinations == {wiki, docs, approved}
    assert "policy_denied" in agent.fetch(f"http://by-hand.lab.test:{server.port}/")

    lab.onboard(nemoclaw_presets=both[:1]).succeeded()
    assert agent.destinations == {wiki, approved}
    assert "policy_denied" in agent.fetch(f"http://docs.lab.test:{server.port}/")


def test_requirement_19_every_bundled_preset_loads_and_their_order_is_no_change(lab, agent, server):
    names = sorted(path.stem for path in (PROJECT / "blueprints/default/policies/presets").iterdir())
    assert lab.onboard(nemoclaw_presets=names).succeeded().changed
    assert ("pypi.org", 443) in agent.destinations
    assert lab.onboard(nemoclaw_presets=names[::-1]).succeeded().changed == []


def test_requirement_19_a_clash_names_both_sources(lab, preset):
    run = lab.onboard(nemoclaw_presets=[preset("wiki", rule="shared"), preset("docs", rule="shared")]).failed()
    assert "wiki.yaml" in run.failure
    assert "docs.yaml" in run.failure
    assert run.changed == []
