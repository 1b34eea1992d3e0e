"""Collecting and searching traffic, on log files that the tests write."""

import time
from datetime import UTC, datetime

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent import traffic_log
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.audit import collect_traffic, store_folder
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.audit_query import Question, query_traffic
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.traffic_store import DAY, TrafficStore
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.runtime import Runtime

START = 1_800_000_000 // DAY * DAY


def line(at, text):
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%S}.000Z OCSF {text}\n"


def denied(host, program="/usr/bin/curl"):
    return f"NET:OPEN [MED] DENIED {program}(7) -> {host}:443 [policy:- engine:opa] [reason:not allowed]"


class Host:
    """An agent, its log volume, and a clock."""

    def __init__(self, folder):
        self.now, self.log, self.state_dir = START + 100, folder / "log", str(folder / "state")
        self.log.mkdir()
        spec = {"name": "a", "workspace": "w", "ca": None, "audit": {"days": 90, "max_mb": 500}}
        self.agent = Agent({"user": "owner", "runtime": "docker", "state_dir": self.state_dir}, spec)
        self.agent.root_record("agent").save(vars(self.agent))

    @property
    def file(self):
        return self.log / f"openshell.{datetime.fromtimestamp(self.now, UTC):%Y-%m-%d}.log"

    def write(self, *texts):
        with self.file.open("a") as file:
            file.writelines(line(self.now, text) for text in texts)

    def limit(self, **limits):
        self.agent.spec["audit"].update(limits)
        self.agent.root_record("agent").save(vars(self.agent))

    def ask(self, **question):
        (answer,) = query_traffic(self.state_dir, [None] * 3, Question(**question))
        return answer

    def counts(self, **question):
        return {contact["host"]: contact["count"] for contact in self.ask(**question)["contacts"]}


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    monkeypatch.setattr(time, "time", lambda: host.now)
    monkeypatch.setattr(Runtime, "inspect", lambda *_: {"Mountpoint": str(host.log)})
    return host


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (denied("A.test."), [("denied", "a.test", 443, "/usr/bin/curl", "")]),
        (denied("2001:db8::1"), [("denied", "2001:db8::1", 443, "/usr/bin/curl", "")]),
        ("NET:REFUSE [MED] DENIED curl(9) -> 10.0.0.1:53/udp [policy:x]", [("denied", "10.0.0.1", 53, "curl", "")]),
        ("NET:OPEN [INFO] ALLOWED inference.local:443", [("allowed", "inference.local", 443, "", "")]),
        ("HTTP:PUT [MED] DENIED PUT https://a.test/x [policy:p]", [("denied", "a.test", 443, "", "PUT /x")]),
        ("HTTP:GET [INFO] ALLOWED /a b(3) -> GET http://a.test:81/ [p]", [("allowed", "a.test", 81, "/a b", "GET /")]),
        ("API:INFERENCE [INFO] Success m via https://m.test/v1 3ms [P]",
         [("allowed", "m.test", 443, "(inference route)", "")]),
        ("NET:OPEN [INFO] [msg:ssh relay open (target=unix:/run/ssh.sock)]", []),
        ("HTTP:A:B [MED] DENIED c(3) -> A:B http://a.test/\x1c b [p]", [("denied", "a.test", 80, "c", r"A:B /\x1c")]),
        ("SSH:OPEN [INFO] ALLOWED", []),
    ],
)  # fmt: skip
def test_each_kind_of_line(text, expected):
    assert [event[1:] for event in traffic_log.events_in(line(START, text), 0, START)] == expected


@pytest.mark.parametrize(
    "program",
    ["/tmp/a\nb", "/tmp/a(1) -> decoy.test:1 [policy:x] ", "/tmp/\n" + line(5, "CONFIG:LOADED [INFO] x")[:-1],
     "/tmp/\n" + line(2 * START, "NET:OPEN [INFO] ALLOWED decoy.test:1 [x")[:-1],
     "/tmp/(1) -> GET http://x/", "/\x1b[2J"],
)  # fmt: skip
def test_a_program_path_cannot_hide_or_redate_its_own_traffic(host, program):
    host.write(denied("first.test"))
    collect_traffic(host.agent)
    host.write(denied("real.test", program))

    (contact,) = host.ask(host="real.test", since=host.now - 60, until=host.now)["contacts"]

    assert contact["program"].isprintable()


def test_each_line_is_kept_once_across_rotation_and_half_written_lines(host, monkeypatch):
    monkeypatch.setattr(traffic_log, "BATCH", 300)
    for _ in range(5):
        host.write(*[denied("a.test")] * 7)
        whole = line(host.now, denied("b.test"))
        for half in (whole[:70], whole[70:]):
            with host.file.open("a") as file:
                file.write(half)
            collect_traffic(host.agent)
        for old in sorted(host.log.iterdir())[:-2]:
            old.unlink()
        host.now += DAY

    assert host.counts() == {"a.test": 35, "b.test": 5}
    assert host.ask()["covers"] == {"from": START + 100, "to": host.now, "gaps": []}
    assert host.counts(host="B.test", since=START + 3 * DAY) == {"b.test": 2}
    assert host.counts(verdict="allowed") == host.counts(port=80) == {}


def test_with_nothing_new_it_runs_and_writes_nothing(host, monkeypatch):
    host.write(denied("a.test"))
    collect_traffic(host.agent)
    before = {path: path.stat().st_mtime_ns for path in store_folder(host.agent).iterdir()}
    monkeypatch.delattr(Runtime, "inspect")
    host.now += 300

    collect_traffic(host.agent)

    assert {path: path.stat().st_mtime_ns for path in store_folder(host.agent).iterdir()} == before
    assert store_folder(host.agent).stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("later", [600, 5 * DAY])
def test_a_log_that_went_before_it_was_copied_is_a_gap(host, later):
    host.write(denied("a.test"))
    collect_traffic(host.agent)
    host.file.unlink()
    host.now += later
    assert host.ask()["covers"]["to"] == START + 100
    host.write(denied("b.test"), denied("b.test"))

    assert host.counts() == {"a.test": 1, "b.test": 2}
    assert host.ask()["covers"]["gaps"] == [{"from": START + 100, "to": host.now}]


def test_old_traffic_goes_and_the_period_says_so(host):
    host.write(denied("old.test"))
    collect_traffic(host.agent)
    host.now += 89 * DAY
    host.write(denied("new.test"))
    assert host.counts() == {"old.test": 1, "new.test": 1}

    host.now += 2 * DAY

    assert host.counts() == {"new.test": 1}
    assert host.ask()["covers"]["from"] > START + 100
    assert host.ask(until=START + 100)["covers"] is None


def test_a_flood_stays_within_the_size_and_the_period_says_so(host):
    host.limit(max_mb=0.01)
    for number in range(600):
        host.write(denied(f"h{number}.test"))
        host.now += 1

    answer = host.ask()

    assert 9000 < sum(path.stat().st_size for path in store_folder(host.agent).glob("*.jsonl")) <= 10_000
    assert len(answer["contacts"]) == int(host.now - answer["covers"]["from"])


def test_a_collection_that_dies_is_made_again(host, monkeypatch):
    host.write(denied("a.test"))
    collect_traffic(host.agent)
    host.write(denied("a.test"))
    with monkeypatch.context() as patch:
        patch.setattr(TrafficStore, "save", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            collect_traffic(host.agent)

    assert host.counts() == {"a.test": 2}


def test_links_are_not_followed(host, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / host.file.name).write_text(line(host.now, denied("secret.test")))
    host.file.symlink_to(elsewhere / host.file.name)
    assert host.counts() == {}

    host.file.unlink()
    host.log.rmdir()
    host.log.symlink_to(elsewhere)
    assert "cannot be read" in host.ask()["not_collected"]


def test_a_removed_agent_still_answers_and_a_damaged_record_says_so(host):
    host.write(denied("a.test"))
    collect_traffic(host.agent)
    host.agent.root_record("agent").delete()
    assert (host.ask()["removed"], host.counts()) == (True, {"a.test": 1})

    next(store_folder(host.agent).glob("*.jsonl")).write_text("")
    assert "damaged" in host.ask()["error"]


def test_times_as_people_type_them(host):
    asked = Question.asked(" Example.com:443 ", None, "1970-01-02T01:00+01:00", "1970-01-02", 1)
    assert (asked.port, asked.since, round(asked.until)) == (443, DAY, 2 * DAY)
    assert Question.asked("**", None, "8h", None, 1).since == host.now - 8 * 3600
    for since, until in [("yesterday", None), ("1d", "2d")]:
        with pytest.raises(FleetError, match=since):
            Question.asked("**", None, since, until, 1)
