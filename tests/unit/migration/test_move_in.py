import tarfile
from pathlib import Path

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.migration import conversations, json5, snapshot
from ansible_collections.nemoclaw.fleet.plugins.module_utils.migration.cargo import Cargo
from ansible_collections.nemoclaw.fleet.plugins.module_utils.migration.credentials import Credentials
from ansible_collections.nemoclaw.fleet.plugins.module_utils.migration.install import Install
from ansible_collections.nemoclaw.fleet.plugins.module_utils.migration.service import Service

KEY = "sk-test-0123456789abcdef"
CUSTOM = {"models": {"providers": {"mine": {"baseUrl": "https://llm.test/v1/", "apiKey": KEY}}}}
# A Zstandard frame in which the key does not stand as plain text: 5000 times `x`, then the key, in two blocks.
PACKED = (
    b"\x28\xb5\x2f\xfd\x00\x58"
    + (5000 << 3 | 2).to_bytes(3, "little") + b"x"
    + (10 << 3).to_bytes(3, "little") + KEY[:10].encode()
    + (len(KEY[10:]) << 3 | 1).to_bytes(3, "little") + KEY[10:].encode()
)  # fmt: skip


def test_json5_as_people_write_it():
    source = """\ufeff// note\r\n{a: 'it\\'s "x"', /* c */ "url": "http://h/*x*/", $n: [1, +2.5, 0x10, .5, null,],
        text: "\\u00e9\\n", }"""
    assert json5.loads(source) == {
        "a": 'it\'s "x"',
        "url": "http://h/*x*/",
        "$n": [1, 2.5, 16, 0.5, None],
        "text": "é\n",
    }


@pytest.mark.parametrize("text", ["", "[1]", f"{{apiKey: {KEY}}}", '{"a": "open'])
def test_a_broken_config_is_named_and_not_quoted(state, text):
    state.write("openclaw.json", text)
    with pytest.raises(FleetError, match="cannot be read as JSON5") as refusal:
        Cargo.of(state.install)
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize("written", [KEY, "${MY_API_KEY}", "MY_API_KEY", {"source": "env", "id": "MY_API_KEY"}])
def test_a_key_is_found_however_the_config_refers_to_it(state, written):
    state.write(".env", f'# mine\r\nexport MY_API_KEY="{KEY}"\r\n')
    state.write("models.json5", str({"providers": {"mine": {"baseUrl": "https://llm.test/v1/", "apiKey": written}}}))
    state.configure({"models": {"$include": "models.json5"}})
    (found,) = Credentials.read(state.install).providers
    assert (found.profile, found.endpoint, found.key) == ("compatible", "https://llm.test/v1", KEY)


@pytest.mark.parametrize(
    ("name", "given", "route"),
    [
        ("anthropic", {}, ("anthropic", None)),
        ("google", {}, ("gemini", None)),
        ("anthropic", {"baseUrl": "https://proxy.test"}, ("anthropic", "https://proxy.test/v1")),
        ("ollama", {"baseUrl": "http://127.0.0.1:11434"}, ("ollama", "http://127.0.0.1:11434/v1")),
        ("amazon", {"baseUrl": "https://b.test", "api": "bedrock-converse-stream"}, (None, "https://b.test")),
    ],
)
def test_a_key_goes_only_where_the_host_sent_it(state, name, given, route):
    state.configure({"models": {"providers": {name: given}}})
    found = Credentials.read(state.install).provider(name)
    assert (found.profile, found.endpoint) == route


def test_secrets_and_links_that_lead_out_stay_behind_and_are_listed(state):
    state.configure({**CUSTOM, "channels": {"telegram": {"botToken": "123456:bot-token-value"}}})
    for name, text in {
        "notes.md": "x",
        "key.txt": f"a {KEY}",
        "bot.txt": "123456:bot-token-value",
        "empty": "",
    }.items():
        state.write(f"workspace/{name}", text)
    state.write("credentials/whatsapp.json", "{}")
    (state.folder / "workspace/near").symlink_to("notes.md")
    (state.folder / "workspace/far").symlink_to("../openclaw.json")
    cargo = Cargo.of(state.install)
    assert sorted(cargo.files) == ["workspace", "workspace/empty", "workspace/near", "workspace/notes.md"]
    left = "\n".join(cargo.left)
    assert all(word in left for word in ("key.txt", "bot.txt", "far", "credentials", "telegram"))
    assert KEY not in left


@pytest.mark.parametrize("message", [(f"my key is {KEY}", None), (None, PACKED)])
def test_a_conversation_that_holds_a_model_key_stops_the_migration(state, message):
    state.configure(CUSTOM)
    state.sql("INSERT INTO transcript_events VALUES ('s1', 2, ?, ?)", *message)
    with pytest.raises(FleetError, match="stands in the text of agent:main:main"):
        Cargo.of(state.install)


def test_so_does_one_that_holds_a_bots_token(state):
    state.configure({"channels": {"telegram": {"botToken": "123456:bot-token-value"}}})
    state.sql("INSERT INTO transcript_events VALUES ('s1', 2, 'use 123456:bot-token-value', NULL)")
    with pytest.raises(FleetError, match="stands in the text"):
        Cargo.of(state.install)


def test_a_copy_of_a_state_folder_leaves_the_originals_service_alone(state, sandboxed):
    unit = state.write("../.config/systemd/user/openclaw-gateway.service", f"Environment=STATE={state.folder}\n")
    link = state.write("../.config/systemd/user/default.target.wants/openclaw-gateway.service", unit.name)
    Service(Install.read(str(sandboxed.folder))).turn_off()
    assert link.exists()


def test_the_carried_database_has_no_trace_of_credentials(state, tmp_path):
    state.sign_in(type="api_key", provider="openai", key=KEY)
    state.sql(f"PRAGMA secure_delete = OFF; CREATE TABLE old (a); INSERT INTO old VALUES ('{KEY}'); DROP TABLE old;")
    before = state.install.database.read_bytes()
    with conversations.opened(state.install.database) as database:
        conversations.save(database, tmp_path / "clean")
    assert KEY.encode() not in (tmp_path / "clean").read_bytes()
    assert b"hello" in (tmp_path / "clean").read_bytes()
    assert state.install.database.read_bytes() == before


def test_a_workspace_that_is_the_home_folder_is_refused(state):
    state.configure({"agents": {"defaults": {"workspace": "~"}}})
    with pytest.raises(FleetError, match="own keys"):
        Cargo.of(state.install)


def test_a_snapshot_has_a_workspace_that_is_elsewhere(state, tmp_path):
    state.configure({"agents": {"defaults": {"workspace": "~/clawd"}}})
    state.write("../clawd/notes.md", "x")
    with tarfile.open(snapshot.take_snapshot(state.install, tmp_path / "kept", "migrate")) as archive:
        assert archive.extractfile(f"{Path.home()}/clawd/notes.md"[1:]).read() == b"x"


def test_a_snapshot_of_changing_files_is_not_kept(state, tmp_path, monkeypatch):
    notes = state.write("workspace/notes.md", "x")
    monkeypatch.setattr(snapshot.os, "fsync", lambda _: notes.write_text("y"))
    with pytest.raises(FleetError, match="changed while"):
        snapshot.take_snapshot(state.install, tmp_path / "kept", "migrate")
    assert not list((tmp_path / "kept").iterdir())
