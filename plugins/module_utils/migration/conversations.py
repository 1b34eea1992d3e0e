"""OpenClaw's databases. An agent's holds its conversations and memory index, and may hold its credentials."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..records import fingerprint
from .zstd import unpacked

CREDENTIAL_TABLES = ("auth_profile_store", "auth_profile_state")
SIDE_FILES = ("-wal", "-shm")


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A private copy, since even reading a database writes beside it. Changes to the copy are dropped."""
    with tempfile.TemporaryDirectory() as scratch:
        for ending in ("", "-wal"):
            if not ending or Path(f"{path}{ending}").exists():
                shutil.copyfile(f"{path}{ending}", f"{scratch}/copy{ending}")
        try:
            with closing(sqlite3.connect(f"{scratch}/copy", isolation_level=None)) as database:
                database.execute("PRAGMA trusted_schema = OFF")  # An agent may have written it.
                database.text_factory = lambda text: text.decode(errors="replace")
                yield database
        except sqlite3.Error as error:
            raise FleetError(
                f"The database {path.name} cannot be read ({str(error)!a}). This takes SQLite 3.37 or newer; "
                "if the host has that, run `openclaw doctor`."
            ) from error


def tables(database: sqlite3.Connection) -> list[str]:
    found = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'")
    return [name for (name,) in found]


def rows(database: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """None, if there is no such table."""
    if table in tables(database):
        cursor = database.execute(f"SELECT * FROM {_quoted(table)}")  # noqa: S608
        names = [column[0] for column in cursor.description]
        yield from (dict(zip(names, row)) for row in cursor)


def schema(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def scheduled_jobs(shared: sqlite3.Connection) -> int:
    """Less those that OpenClaw declares for itself."""
    return sum(not job.get("declaration_key") for job in rows(shared, "cron_jobs"))


def mark(database: sqlite3.Connection) -> str:
    """Differs once a message has been added or a conversation deleted."""
    query = "SELECT session_id, count(*), max(seq) FROM transcript_events GROUP BY 1 ORDER BY 1"
    return fingerprint(database.execute(query).fetchall())


def holding(database: sqlite3.Connection, keys: set[bytes]) -> list[str]:
    """The conversations, or else the tables, in which one of `keys` stands."""
    names = {row["session_id"]: row["session_key"] for row in rows(database, "session_windows")}
    found = set()
    for table in set(tables(database)) - set(CREDENTIAL_TABLES):
        for row in rows(database, table):
            values = (unpacked(one) if isinstance(one, bytes) else str(one).encode() for one in row.values())
            if any(key in value for value in values for key in keys):
                found.add(row.get("session_key") or names.get(row.get("session_id")) or f"({table})")
    return sorted(name for name in found if not name.startswith("(")) or sorted(found)


def save(database: sqlite3.Connection, path: Path, credentials: sqlite3.Connection | None = None) -> None:
    """Write a new file, with no trace of the database's own credentials. Another's may take their place."""
    for table in set(CREDENTIAL_TABLES) & set(tables(database)):
        watching = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE"
        for (trigger,) in database.execute(watching, [table]).fetchall():  # OpenClaw has none; an agent might.
            database.execute(f"DROP TRIGGER {_quoted(trigger)}")
        database.execute(f"DELETE FROM {table}")  # noqa: S608
        for row in rows(credentials, table) if credentials else ():
            insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"  # noqa: S608
            database.execute(insert, list(row.values()))
    database.execute("VACUUM")
    with closing(sqlite3.connect(path)) as written:
        database.backup(written)
        if written.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise FleetError("The database of conversations is damaged. Run `openclaw doctor`, then run again.")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
