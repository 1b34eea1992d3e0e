import gzip
import hashlib
import io
import json
import random
import subprocess
import tarfile
import tracemalloc

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent import backup_archive as archive
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.backup_settings import backup_settings
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.backup_store import (
    backup_folder,
    backup_name,
    list_backups,
    prune,
)
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError

FOLDER = object()
TREE = [("sandbox", FOLDER), ("sandbox/notes", FOLDER), ("sandbox/notes/a.txt", b"text")]


def tar_of(entries):
    """Each entry is a name with bytes, FOLDER, or a link's (type, target)."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as tar:
        for name, content in entries:
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
            else:
                member.type, member.linkname = (tarfile.DIRTYPE, "") if content is FOLDER else content
            tar.addfile(member, io.BytesIO(content) if member.size else None)
    return stream.getvalue()


def write_backup(path, entries=TREE, /, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(tar_of(entries)))
    digest, size = hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_size
    manifest = {"format": 1, "kind": "manual", "taken_at": 1.0, "whole": True, "entries": len(entries)}
    archive.manifest_path(path).write_text(json.dumps({**manifest, "bytes": size, "sha256": digest, **fields}))
    return path


def test_what_is_packed_comes_back_through_real_tar(tmp_path):
    noise = random.Random(1).randbytes(archive.BLOCK * 2 + 7)
    odd = ["new\nline", "ünï", "\udcff", "x" * 200, "-rf", "empty"]
    entries = [*TREE, ("sandbox/big", noise), *((f"sandbox/{name}", name.encode(errors="replace")) for name in odd)]
    entries += [("sandbox/out", (tarfile.SYMTYPE, "/etc")), ("sandbox/same", (tarfile.LNKTYPE, "sandbox/big"))]
    backup, back = tmp_path / "b.tar.gz", io.BytesIO()
    with backup.open("wb") as file:
        contents, digest = archive.pack(io.BytesIO(tar_of(entries)), file)
    archive.unpack(backup, lambda name: "notes" not in name, back)
    subprocess.run(["tar", "-xf", "-"], input=back.getvalue(), cwd=tmp_path, check=True)

    assert gzip.decompress(backup.read_bytes()) == tar_of(entries)
    assert digest == hashlib.sha256(backup.read_bytes()).hexdigest()
    assert {path.name for path in (tmp_path / "sandbox").iterdir()} == {"big", "out", "same", *odd}
    assert (tmp_path / "sandbox/same").read_bytes() == noise
    assert contents.holds("sandbox/big", len(noise))
    assert not contents.holds("sandbox/big", len(noise) - 1)


@pytest.mark.parametrize("length", [0, 100, 512, 1024, 1538, 2048])
def test_a_stream_that_breaks_off_is_not_an_archive(length):
    with pytest.raises(tarfile.TarError):
        archive.pack(io.BytesIO(tar_of(TREE)[:length]), io.BytesIO())


def test_memory_does_not_grow_with_a_files_size(tmp_path):
    (tmp_path / "sandbox").mkdir()
    with (tmp_path / "sandbox/big").open("wb") as file:
        file.truncate(2**27)
    with subprocess.Popen(["tar", "-cf", "-", "sandbox"], cwd=tmp_path, stdout=subprocess.PIPE) as tar:
        tracemalloc.start()
        archive.pack(tar.stdout, io.BytesIO())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 2**25


@pytest.mark.parametrize(
    "extra",
    [
        [("/etc/passwd", b"x")],
        [("etc", FOLDER)],
        [("sandbox/../etc", b"x")],
        [("sandbox/..", FOLDER)],
        [("sandbox/out", (tarfile.SYMTYPE, "/etc")), ("sandbox/out/passwd", b"x")],
        [("sandbox/notes", (tarfile.SYMTYPE, "/etc"))],
        [("sandbox/same", (tarfile.LNKTYPE, "/etc/shadow"))],
    ],
)
def test_an_entry_that_leads_outside_is_refused_by_name(tmp_path, extra):
    with pytest.raises(FleetError, match="leads outside") as refusal:
        archive.verify(write_backup(tmp_path / "b.tar.gz", TREE + extra))
    assert extra[-1][0] in str(refusal.value)


def test_any_changed_byte_is_noticed(tmp_path):
    backup = write_backup(tmp_path / "b.tar.gz")
    good = backup.read_bytes()
    assert archive.verify(backup)["entries"] == 3
    for place in range(len(good)):
        backup.write_bytes(good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :])
        with pytest.raises(FleetError, match=r"b\.tar\.gz is damaged"):
            archive.verify(backup)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": 2}, "has format 2.*Upgrade"),
        ({"entries": 4}, "entries are missing"),
        ({"kind": "../x"}, "manifest .* is damaged"),
        ({"bytes": None}, "manifest .* is damaged"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(tmp_path, fields, message):
    with pytest.raises(FleetError, match=message):
        archive.verify(write_backup(tmp_path / "b.tar.gz", **fields))


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    spec = {"name": "a", "workspace": "w", "call_timeout": 1, "backup": backup_settings(None, 2, "1d")}
    return Agent({"cli": "openshell", "gateway": "g", "user": "owner"}, spec)


def add(agent, when, kind, **fields):
    return write_backup(backup_folder(agent) / backup_name(when, kind), kind=kind, taken_at=when, **fields)


def test_requirement_01_a_partial_backup_is_never_offered(agent):
    whole, unvouched, short = (add(agent, when, "manual") for when in (1, 2, 3))
    archive.manifest_path(unvouched).unlink()
    short.write_bytes(short.read_bytes()[:-1])

    assert [one["path"] for one in list_backups(agent)] == [str(whole)]
    with pytest.raises(FleetError, match="not a finished backup"):
        archive.verify(unvouched)


def test_retention_counts_each_kind_and_spares_what_is_needed(agent):
    scheduled, removals = add(agent, 1, "scheduled"), [add(agent, when, "removal") for when in (2, 3, 4)]
    misdated, journalled, _, last_whole = (add(agent, when, "repair") for when in (5, 6, 7, 8))
    _, *newest = (add(agent, when, "repair", whole=False) for when in (9, 10, 11))
    agent.record("replacement").save({"source": str(journalled)})

    prune(agent, spare=misdated)

    kept = [scheduled, *removals, misdated, journalled, last_whole, *newest]
    assert set(backup_folder(agent).iterdir()) == {*kept, *map(archive.manifest_path, kept)}


@pytest.mark.parametrize(
    ("settings", "variable"),
    [(("backups", 1, "1d"), "dir"), (("~/b", 1, "1d"), "dir"), ((None, 0, "1d"), "keep")]
    + [((None, 1, interval), "interval") for interval in ("", "daily", "5", "1s", "stop", "sandbox")],
)
def test_bad_settings_are_refused_by_name(settings, variable):
    with pytest.raises(FleetError, match=f"nemoclaw_backup_{variable} cannot be"):
        backup_settings(*settings)
