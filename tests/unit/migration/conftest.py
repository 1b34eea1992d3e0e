import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.migration.install import DATABASE, Install

# The tables and columns of OpenClaw 2026.9.6 that a migration reads.
SCHEMA = """
    PRAGMA user_version = 23;
    CREATE TABLE session_nodes (session_key);
    CREATE TABLE session_windows (session_id, session_key);
    CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
    CREATE TABLE auth_profile_store (store_key, store_json, updated_at);
    INSERT INTO session_nodes VALUES ('agent:main:main');
    INSERT INTO session_windows VALUES ('s1', 'agent:main:main');
    INSERT INTO transcript_events VALUES ('s1', 1, 'hello', NULL);
"""


class State:
    """An OpenClaw state folder."""

    def __init__(self, folder):
        self.folder = folder
        self.write(DATABASE, "")
        self.sql(SCHEMA)
        self.configure({})

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, config):
        self.write("openclaw.json", json.dumps(config))

    def sql(self, script, *values):
        with closing(sqlite3.connect(self.folder / DATABASE, isolation_level=None)) as database:
            return database.executescript(script) if ";" in script else database.execute(script, values).fetchall()

    def sign_in(self, **profile):
        self.sql("INSERT INTO auth_profile_store VALUES ('primary', ?, 0)", json.dumps({"profiles": {"one": profile}}))

    @property
    def install(self):
        return Install.read("~/.openclaw")


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path.resolve() / "home"))
    return State(Path.home() / ".openclaw")


@pytest.fixture
def sandboxed(tmp_path):
    return State(tmp_path / "sandbox/.openclaw")
