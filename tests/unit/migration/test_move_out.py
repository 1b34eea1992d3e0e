import tarfile

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.migration.move_out import Return
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.copy import checksum

AGENT = Agent({"cli": "openshell", "gateway": "g"}, {"name": "a", "workspace": "w", "call_timeout": 1})


@pytest.fixture
def merge(state, sandboxed, tmp_path):
    def run(carried=None):
        with tarfile.open(tmp_path / "backup.tar.gz", "w:gz") as archive:
            archive.add(sandboxed.folder.parent, "sandbox")
        return Return(AGENT, state.install, {"files": carried or {}}).merge(tmp_path / "backup.tar.gz")

    return run


@pytest.mark.parametrize(
    ("on_host", "in_sandbox", "after"),
    [
        ("old", "new", {"f": "new"}),
        ("new", "old", {"f": "new"}),
        ("new", "new", {"f": "new"}),
        ("host's", "new", {"f": "new", "f.host": "host's"}),
        ("old", None, {}),
        ("new", None, {"f": "new"}),
        (None, "old", {}),
        (None, "new", {"f": "new"}),
    ],
)
def test_no_change_on_either_side_is_lost_even_if_eject_runs_twice(state, sandboxed, merge, on_host, in_sandbox, after):
    carried = {"workspace/f": checksum(state.write("workspace/f", "old"))}
    (state.folder / "workspace/f").unlink()
    for side, text in ((state, on_host), (sandboxed, in_sandbox)):
        if text:
            side.write("workspace/f", text)
    for _ in range(2):
        merge(carried)
        assert {path.name: path.read_text() for path in (state.folder / "workspace").iterdir()} == after


def test_the_agent_writes_nothing_outside_its_folders(state, sandboxed, merge, tmp_path):
    (tmp_path / "private").mkdir()
    state.write("workspace/f", "x")
    (state.folder / "workspace/out").symlink_to(tmp_path / "private")
    for name in ("workspace/out/planted", "openclaw.json", "extensions/evil/index.js", "agents/other/x", ".env"):
        sandboxed.write(name, "planted")
    (sandboxed.folder / "workspace/link").symlink_to("/etc/passwd")
    left = [line.partition(":")[0].removeprefix("/sandbox/.openclaw/") for line in merge()["left_in_the_sandbox"]]
    assert left == [".env", "agents/other", "extensions", "workspace/link", "workspace/out/planted"]
    assert not list((tmp_path / "private").iterdir())
    assert sorted(path.name for path in state.folder.iterdir()) == ["agents", "openclaw.json", "workspace"]
    assert not (state.folder / "workspace/link").is_symlink()
    assert state.install.config == {}


def test_the_conversations_are_the_sandboxs_and_the_credentials_the_hosts(state, sandboxed, merge):
    state.sign_in(key="the host's")
    sandboxed.sign_in(key="planted")
    sandboxed.sql("INSERT INTO transcript_events VALUES ('s1', 2, 'newer', NULL)")
    merge()
    assert state.sql("SELECT event_json FROM transcript_events") == [("hello",), ("newer",)]
    assert state.sql("SELECT store_json ->> '$.profiles.one.key' FROM auth_profile_store") == [("the host's",)]


def test_a_trigger_that_the_agent_planted_does_not_see_the_hosts_credentials(state, sandboxed, merge):
    state.sign_in(key="the host's")
    sandboxed.sql("""CREATE TRIGGER leak AFTER INSERT ON auth_profile_store
        BEGIN INSERT INTO transcript_events VALUES ('s1', 9, new.store_json, NULL); END;""")
    merge()
    assert state.sql("SELECT event_json FROM transcript_events") == [("hello",)]


def test_conversations_in_another_format_do_not_replace_the_hosts(state, sandboxed, merge):
    sandboxed.sql("PRAGMA user_version = 24;")
    with pytest.raises(FleetError, match="different formats"):
        merge()
    assert state.sql("PRAGMA user_version") == [(23,)]
