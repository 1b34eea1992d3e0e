"""The controller's downloads."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.artifacts import Mirror
from tests.unit.host_inputs import spec_for

NAMES = [
    f"{program}-{architecture}-unknown-linux-gnu.tar.gz"
    for program in ("openshell", "openshell-gateway", "openshell-sandbox")
    for architecture in ("x86_64", "aarch64")
]
RELEASE = {"version": "0.0.111", "checksums": {name: hashlib.sha256(name.encode()).hexdigest() for name in NAMES}}
PLATFORM = "debian-13-x86_64"


class Handler(BaseHTTPRequestHandler):
    """Each file's content is its name."""

    def do_GET(self):
        self.server.paths.append(self.path)
        body = self.path.rpartition("/")[2].encode()
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(self.server.spoil(body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.status, server.spoil = [], 200, bytes
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def mirror(location, cache, **inputs):
    return Mirror.at(str(location), str(cache), spec_for(**RELEASE, **inputs), None, str)


def test_twenty_hosts_of_two_architectures_fetch_each_archive_once(server, tmp_path):
    with ThreadPoolExecutor(20) as pool:
        found = list(pool.map(mirror(server.url, tmp_path).release, [PLATFORM, "fedora-42-aarch64"] * 10))
    assert sorted(server.paths) == sorted(f"/v0.0.111/{name}" for name in NAMES)
    assert all(file.read_text() == name for files in found for name, file in files.items())


def test_a_damaged_copy_in_the_cache_is_fetched_again(server, tmp_path):
    name, file = mirror(server.url, tmp_path).release(PLATFORM).popitem()
    file.write_text("rot")
    assert mirror(server.url, tmp_path).release(PLATFORM)[name].read_text() == name


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ({"spoil": bytes.upper}, "is expected"),
        ({"spoil": lambda body: body[:5]}, "could not download"),
        ({"status": 404}, "404"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(server, tmp_path, trouble, message):
    vars(server).update(trouble)
    with pytest.raises(FleetError, match=message) as refusal:
        mirror(server.url.replace("//", "//me:canary@"), tmp_path).release(PLATFORM)
    assert "canary" not in str(refusal.value)
    assert list(tmp_path.rglob("*.tar.gz")) == []


def test_requirement_26_a_local_mirror_is_not_asked_through_the_proxy(server, tmp_path):
    mirror(server.url, tmp_path, proxy=server.url, proxy_sandboxes=False).release(PLATFORM)
    assert len(server.paths) == 3
    assert all(path.startswith("/v0.0.111/") for path in server.paths)  # A proxy is asked for whole URLs.


def test_requirement_26_a_folder_is_verified_like_a_download(tmp_path):
    folder = tmp_path / "v0.0.111"
    folder.mkdir()
    with pytest.raises(FleetError, match="Copy the release's file there"):
        mirror(tmp_path, "").release(PLATFORM)
    for name in NAMES:
        (folder / name).write_text(name)
    assert len(mirror(f"file://{tmp_path}", "").release(PLATFORM)) == 3
    (folder / NAMES[0]).write_text("altered")
    with pytest.raises(FleetError, match="is expected"):
        mirror(tmp_path, "").release(PLATFORM)
