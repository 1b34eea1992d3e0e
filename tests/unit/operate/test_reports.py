"""The controller's reports, from answers that the tests make up."""

import time

import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.reports import approvals, quarantine, status
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.reports.report import Answer, filtered
from tests.browser import browse

AGENT = {"user": "owner", "workspace": "nemoclaw", "name": "openclaw"}
MARKUP = '</code></script><img src=x onerror="document.title=1">{{ 6*7 }}'


def request(host="a.test", program="/usr/bin/curl", **fields):
    return {
        "id": "0123abcd", "destination": f"{host}:443", "program": program, "access": f"{host}:443 [L4]", "hits": 2,
        "state": "pending", "obstacle": None, "ending": False, "decided_before": False, "declared_in": [],
        "endpoints": [{"host": host, "port": 443}], "path": program, "exported_by": [], **fields,
    }  # fmt: skip


def agent(**fields):
    return {
        **AGENT, "state": "running", "health": "healthy", "quarantine": None, "runtime": "docker", "phase": "Ready",
        "image": "localhost/sandbox:1", "openclaw": "2026.9.6", "openshell": "0.0.116", "key": "current",
        "blueprint": {"version": "1.0.0", "digest": "sha256:" + "ab" * 32}, "endpoint": "https://models.test/v1",
        "model": "nvidia/nemotron-3-super-120b-a12b", "presets": ["github", "pypi"], "approvals": [], "pending": [],
        "drift": [], "global_policy": False, "unmanaged_sandboxes": [], "problems": [],
        "last_backup": {"taken_at": time.time() - 7200, "path": "/backups/1.tar.gz"}, **fields,
    }  # fmt: skip


def away(host, scope=None):
    return Answer.of(host, {"unreachable": True, "msg": "No route\nto host"}, scope)


@pytest.fixture
def options(tmp_path):
    return {"cache": str(tmp_path / "cache"), "html_file": "page", "check_mode": False}


def test_an_unreachable_host_shows_its_last_state_and_its_age(options, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 10_000)
    status.build([Answer("ws1", [agent()], scope="inventory")], options)
    monkeypatch.setattr(time, "time", lambda: 10_000 + 3 * 3600)

    report = status.build([away("ws1", "inventory"), away("ws1", "another inventory"), away("ws2")], options)

    assert filtered(report.data, "hosts[].[age_seconds, agents[0].key]") == [[3 * 3600, "current"], *[[None, None]] * 2]
    assert report.data["summary"]["health"] == {"unreachable": 3}
    assert "unreachable (healthy 3 h ago)" in report.text
    assert "unreachable (never seen)" in report.text


def test_a_bad_query_is_named():
    with pytest.raises(FleetError, match="nemoclaw_query"):
        filtered({}, "hosts[")


def test_what_a_host_says_cannot_control_the_terminal(options):
    report = status.build([Answer("ws1", [agent(model="a\x1b[2J\u202eb", problems=["x\nws2: fine\x9b"])])], options)

    assert all(line.isascii() and line.isprintable() for line in report.text.split("\n"))
    assert r"x\nws2: fine\x9b" in report.text


def test_the_page_with_200_hosts(options, tmp_path):
    drift = {"resource": "policy", "action": "update", "found": [MARKUP], "wanted": []}
    held = {"at": 0, "by": "admin", "reason": MARKUP}
    kinds = [
        agent(pending=[request(MARKUP, MARKUP)], drift=[drift], key="outdated"),
        agent(health="gateway down", problems=[MARKUP], **dict.fromkeys(["model", "key", "pending", "drift"])),
        agent(health="quarantined", state="quarantined", quarantine=held),
        *[agent()] * 17,
    ]
    answers = [Answer(f"ws{number}", [kinds[number % 20]]) for number in range(200)]
    status.build(answers[:100], options)
    answers[7], answers[107], answers[108] = away("ws7"), away("ws107"), Answer("ws108")
    page = tmp_path / "fleet.html"
    page.write_text(status.build(answers, options).files["page"])

    with browse(page) as shown:
        assert (len(shown.column(0)), shown.column(1)[0]) == (200, "gateway down")
        assert shown.fits
        shown.press("need attention")
        assert len(shown.column(0)) == 22
        shown.press("unreachable")
        assert shown.column(0) == ["ws7", "ws107"]
        shown.press("all")
        shown.press("Agent")
        assert shown.column(0) == [answer.host for answer in answers]
        shown.find("input")[0].send_keys("outdated")
        assert len(shown.column(0)) == 10
        shown.open_details()
        assert f"{MARKUP} to {MARKUP}:443" in shown.text
        shown.assert_self_contained()


def approvals_report(requests_by_host, **options):
    answers = [Answer(host, [{**AGENT, "requests": requests}]) for host, requests in requests_by_host.items()]
    nothing = dict.fromkeys(["approve", "reject", "revoke", "export", "export_file", "check_mode"])
    return approvals.build(answers, {**nothing, **options})


def test_requests_are_grouped_with_the_most_wanted_first():
    report = approvals_report({"ws1": [request("a.test"), request("b.test")], "ws2": [request("b.test", "/bin/git")]})

    assert filtered(report.data, "pending[].[destination, agents, hits]") == [
        ["b.test:443", ["ws1", "ws2"], 4],
        ["a.test:443", ["ws1"], 2],
    ]


def test_a_mistyped_destination_is_no_success():
    assert "typo.test" in approvals_report({"ws1": [request()]}, revoke="typo.test").refusal
    assert "a.test" in approvals_report({"ws1": [request(exported_by=["a.test"])]}, export="a.test").refusal


def test_an_export_keeps_programs_apart_says_what_it_widens_and_overwrites_nothing(tmp_path):
    approved = {"state": "approved", "exported_by": ["**.test"]}
    requests = [
        request("a.test", r"/opt/caf\xe9", path="/opt/café", **approved),
        request("b.test", "/tmp/x: #'", **approved),
        request("c.test", "/**", obstacle="a pattern", **approved),
    ]
    file = tmp_path / "mine.yaml"

    report = approvals_report({"ws1": requests}, export="**.test", export_file=str(file))

    rules = yaml.safe_load(report.files[str(file)])["network_policies"].values()
    granted = [(rule["endpoints"][0]["host"], rule["binaries"]) for rule in rules]
    assert granted == [("a.test", [{"path": "/opt/café"}]), ("b.test", [{"path": "/tmp/x: #'"}])]
    for widening in ("private address", "not inspected", "any program at /tmp/x", "does not end"):
        assert widening in report.text
    file.write_text("edited")
    with pytest.raises(FleetError, match="exists"):
        approvals_report({"ws1": requests}, export="**.test", export_file=str(file))


def test_a_quarantine_that_found_no_agent_is_no_success():
    options = {"lift": None, "check_mode": False}

    report = quarantine.build([Answer("ws1", passed_over=["owner/nemoclaw/other"])], options)

    assert "nemoclaw_sandbox_name" in report.refusal
    assert "ws1/owner/nemoclaw/other" in report.text
    assert quarantine.build([away("ws2")], options).failures == {"ws2": "Not reached: No route to host"}
