import json
from pathlib import Path

import pytest

from tests.simulated.standins import containers

FILES = {"notes/plan.txt": "directly under /sandbox", ".openclaw/memory.txt": "on the state volume"}
NEW_IMAGE = "localhost/newer:1"


class Bench:
    """The onboarded agent, driven through the modules that the playbooks call."""

    def __init__(self, fleet):
        self.host, self.layout, self.spec = fleet.host, fleet.plan["host"], fleet.plan["spec"]
        self.records = Path(self.layout["state_dir"], "agents/owner/nemoclaw/openclaw")
        self.folder = self.host.folder / "home/owner/.local/state/nemoclaw/backups/nemoclaw/openclaw"
        for name, text in FILES.items():
            self.host.put(self.root / name, text)
        self.first = self.sandbox["id"]
        self.host.clear_logs()

    @property
    def root(self):
        (container,) = (self.host.folder / "docker/containers").glob("openshell-*")
        return container / "sandbox"

    @property
    def files(self):
        return {name: (self.root / name).read_text() for name in FILES}

    @property
    def sandbox(self):
        return self.host.document("sandbox", "list")[0]

    @property
    def backups(self):
        return sorted(self.folder.glob("*.tar.gz*"))

    def converge(self, **spec):
        return self.host.module("nemoclaw_step", step="sandbox", host=self.layout, spec={**self.spec, **spec}, facts={})

    def upgrade(self):
        return self.converge(replace="when_needed", image={**self.spec["image"], "reference": NEW_IMAGE})

    def operate(self, module, **args):
        return self.host.module(f"nemoclaw_{module}", as_user="root", state_dir=self.layout["state_dir"], **args)

    def upkeep(self, which):
        code = Path(self.layout["state_dir"], "code/current")
        command = f"python3 -m nemoclaw_host.upkeep {which} {self.layout['state_dir']} owner nemoclaw openclaw"
        return self.host.run(f"cd {code} && {command}", check=False)

    def crash(self):
        self.host.run(["docker", "kill", self.root.parent.name])


@pytest.fixture
def bench(onboarded):
    onboarded.host.load_image(NEW_IMAGE)
    return Bench(onboarded)


def succeeded(result):
    assert not result["failed"], result["msg"]
    return result


def test_requirement_01_an_unreadable_folder_is_named_and_nothing_is_deleted(bench):
    (bench.root / "notes").chmod(0)
    if not (bench.root / "notes/plan.txt").exists():
        pytest.skip("Only root can list a folder that the copy cannot read.")

    result = bench.upgrade()

    assert "/sandbox/notes/plan.txt" in result["msg"]
    assert not [call for call in bench.host.calls if "sandbox delete" in call]
    assert (bench.sandbox["id"], bench.sandbox["phase"], bench.backups) == (bench.first, "Ready", [])


@pytest.mark.parametrize("step", ["sandbox stop", "sandbox delete", "sandbox create"])
def test_a_killed_replacement_is_finished_by_the_next_run(bench, step):
    with bench.host.fault("kill_after", step):
        assert bench.upgrade()["failed"]

    succeeded(bench.upgrade())

    assert bench.sandbox["id"] != bench.first
    assert bench.files == FILES


def test_a_sandbox_that_cannot_be_created_is_rolled_back(bench):
    with bench.host.fault("fail", f"sandbox create .*{NEW_IMAGE}"):
        assert "the old one is back" in bench.upgrade()["msg"]

    assert bench.files == FILES
    assert not succeeded(bench.converge())["changed"]


def test_requirement_02_if_no_sandbox_can_be_created_the_run_says_where_the_files_are(bench):
    with bench.host.fault("fail", "sandbox create"):
        message = bench.upgrade()["msg"]
    assert f"files are safe in {bench.backups[0]}" in message

    assert "the old one is back" in bench.converge()["msg"]
    assert bench.files == FILES


def test_work_that_was_done_after_a_killed_replacement_is_carried_over_too(bench):
    with bench.host.fault("kill", "sandbox delete"):
        assert bench.upgrade()["failed"]
    bench.host.openshell("sandbox", "start", "openclaw")
    bench.host.put(bench.root / "meanwhile.txt", "kept")

    succeeded(bench.upgrade())

    assert bench.sandbox["id"] != bench.first
    assert (bench.root / "meanwhile.txt").read_text() == "kept"


def test_requirement_03_upkeep_repairs_a_crash_and_then_backs_off(bench):
    bench.crash()
    assert "rebuilt the sandbox" in bench.upkeep("chores").stdout
    assert (bench.sandbox["phase"], bench.files) == ("Ready", FILES)

    record = bench.records / "upkeep-repair.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), "tries": 5}))
    bench.crash()
    bench.upkeep("chores")
    assert bench.sandbox["phase"] == "Error"


def test_upkeep_ends_an_approval_that_is_over_and_leaves_other_drift_alone(bench):
    bench.host.allow_by_hand("by-hand.example")
    assert (bench.upkeep("guard").stdout, bench.host.fetch("by-hand.example")) == ("", "allowed")

    bench.host.approve("approved.example")
    bench.host.openshell("sandbox", "stop", "openclaw")
    assert "ended: approved" in bench.upkeep("guard").stdout
    assert (bench.upkeep("chores").returncode, bench.sandbox["phase"]) == (0, "Stopped")


def test_requirement_04_a_restore_keeps_what_it_replaces_and_refuses_a_damaged_backup(bench):
    succeeded(bench.operate("backup"))
    for name in (*FILES, "later.txt", ".openclaw/later.txt"):
        bench.host.put(bench.root / name, "later")

    (agent,) = succeeded(bench.operate("restore", backup="latest"))["agents"]

    assert bench.files == FILES
    assert not (bench.root / "later.txt").exists()
    assert not (bench.root / ".openclaw/later.txt").exists()
    safety = Path(agent["safety_backup"])
    safety.write_bytes(safety.read_bytes()[::-1])
    bench.host.clear_logs()
    assert f"{safety} is damaged" in bench.operate("restore", backup=safety.name)["msg"]
    assert bench.host.writes == []


def test_a_restore_that_leaves_files_of_the_same_size_in_place_fails(bench):
    succeeded(bench.operate("backup"))
    bench.host.put(bench.root / ".openclaw/memory.txt", FILES[".openclaw/memory.txt"].upper())
    with bench.host.fault("noop", "-mindepth 1 -delete"):
        assert "reading back" in bench.operate("restore", backup="latest")["msg"]


def test_requirement_05_a_removal_that_is_killed_is_finished_with_its_one_backup(bench):
    with bench.host.fault("kill_after", "volume rm"):
        assert bench.operate("removal")["failed"]

    (agent,) = succeeded(bench.operate("removal"))["agents"]

    assert agent["backups"] == [str(path) for path in bench.backups]
    assert (agent["kept"], list(bench.host.units.glob("*.*"))) == ([], [])
    assert not bench.operate("removal")["changed"]


def test_a_removal_fails_while_the_gateways_network_stays(bench):
    with bench.host.fault("noop", "network rm"):
        assert "still there" in bench.operate("removal")["msg"]
    assert succeeded(bench.operate("removal"))["changed"]


def test_files_that_went_with_a_removed_container_come_from_the_last_whole_backup(bench):
    (agent,) = succeeded(bench.operate("backup"))["agents"]
    bench.crash()
    with bench.host.state() as state:
        containers.remove(state, bench.root.parent.name)

    result = succeeded(bench.converge())

    assert bench.files == FILES
    assert Path(agent["backup"]).name in str(result["warnings"])


def test_an_unfinished_replacement_outlasts_a_failed_restore_and_a_removal(bench):
    with bench.host.fault("kill_after", "sandbox delete"):
        bench.upgrade()
    (whole,) = bench.backups
    with bench.host.fault("fail", "tar --numeric-owner"):
        assert "nothing was deleted" in bench.operate("restore", backup="latest")["msg"]

    (agent,) = succeeded(bench.operate("removal"))["agents"]

    assert agent["backups"][0].endswith("-failed.tar.gz")
    assert agent["backups"][1] == str(whole)
