import base64
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.sources import SourceAccess, read_source
from nemoclaw.choices import blueprint_of
from tests.unit.blueprint.samples import DIGEST, FILES, member, tar_of, write_files
from tests.unit.blueprint.servers import Handler, Server, write_certificate

ARCHIVE = tar_of(compression="gz")
TOKEN = "canary-token"


@pytest.fixture(scope="module")
def access(tmp_path_factory):
    return SourceAccess(token=TOKEN, ca_file=write_certificate(tmp_path_factory.mktemp("tls") / "server.pem"))


@pytest.fixture
def serve(access):
    servers = []

    def start(answer=lambda request: request.reply(200, ARCHIVE), tls=True):
        servers.append(Server(answer, access.ca_file if tls else None))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


def refusal(source, access):
    with pytest.raises(FleetError) as error:
        load_blueprint(source, DIGEST, access)
    assert TOKEN not in str(error.value)
    return str(error.value)


def test_a_download_uses_the_token_proxy_and_private_ca(serve, access):
    server, proxy = serve(), serve(Handler.tunnel, tls=False)
    assert load_blueprint(f"{server.url}/b", DIGEST, replace(access, proxy=proxy.url)).files == FILES
    assert server.requests == [("/b", f"Bearer {TOKEN}")]
    assert proxy.requests == [(f"127.0.0.1:{server.server_port}", None)]


def test_the_command_fetches_with_the_sites_ca_and_the_given_token(serve, access, tmp_path):
    server = serve()
    settings = {"nemoclaw_blueprint": f"{server.url}/b", "nemoclaw_blueprint_digest": DIGEST}
    settings.update(nemoclaw_blueprint_token=TOKEN, nemoclaw_blueprint_cache=str(tmp_path))
    assert blueprint_of({**settings, "openshell_ca_file": str(access.ca_file)}).files == FILES
    assert server.requests == [("/b", f"Bearer {TOKEN}")]


def test_an_unknown_ca_is_refused_before_the_token_is_sent(serve):
    server = serve()
    assert "private CA" in refusal(server.url, SourceAccess(token=TOKEN))
    assert server.requests == []


@pytest.mark.parametrize(("status", "outcome"), [(200, "1.2.0"), (503, "answered 503")])
def test_twenty_hosts_at_once_cause_one_download(serve, access, status, outcome):
    server = serve(lambda request: (time.sleep(0.5), request.reply(status, ARCHIVE)))

    def load(_):
        try:
            return load_blueprint(server.url, DIGEST, access).version
        except FleetError as error:
            return str(error)

    with ThreadPoolExecutor(20) as hosts:
        assert all(outcome in result for result in hosts.map(load, range(20)))
    assert len(server.requests) == 1


def test_a_pinned_blueprint_outlives_its_source_and_the_cache_is_verified(serve, access, cache):
    server = serve()
    load_blueprint(server.url, DIGEST, access)
    server.answer = lambda request: request.reply(503)
    assert load_blueprint(server.url, DIGEST, access).files == FILES

    [entry] = cache.glob("*.tar.gz")
    entry.write_bytes(tar_of(member("policies/presets/extra.yaml"), compression="gz"))
    assert "503" in refusal(server.url, access)
    server.answer = lambda request: request.reply(200, ARCHIVE)
    assert load_blueprint(server.url, DIGEST, access).files == FILES
    assert len(server.requests) == 3


def test_a_redirect_keeps_the_token_at_home(serve, access):
    elsewhere = serve()
    home = serve(lambda request: request.reply(302, Location="/b" if request.path == "/a" else f"{elsewhere.url}/c"))
    assert load_blueprint(f"{home.url}/a", DIGEST, access).files == FILES
    assert home.requests == [("/a", f"Bearer {TOKEN}"), ("/b", f"Bearer {TOKEN}")]
    assert elsewhere.requests == [("/c", None)]


def test_plain_http_is_never_contacted(serve, access):
    plain = serve(tls=False)
    assert "plain HTTP is refused" in refusal(plain.url, access)
    assert "plain HTTP is refused" in refusal(f"git+{plain.url}/r.git@v1", access)
    assert "not HTTPS" in refusal(serve(lambda request: request.reply(302, Location=plain.url)).url, access)
    assert plain.requests == []


def endless(status, **headers):
    def answer(request):
        request.reply(status, Content_Length=None, **headers)
        while True:
            request.wfile.write(bytes(2**20))

    return answer


BAD_SERVERS = {
    "cut off": (lambda request: request.reply(200, ARCHIVE[:99], Content_Length=len(ARCHIVE)), "cut off"),
    "cut off, no length": (lambda request: request.reply(200, ARCHIVE[:99], Content_Length=None), "cut off"),
    "declares too much": (lambda request: request.reply(200, Content_Length=2**40), "32 MiB"),
    "never ends": (endless(200), "32 MiB"),
    "endless redirects with endless bodies": (endless(302, Location="/again"), "more than 5 times"),
    "wrong token": (lambda request: request.reply(401), "401. Check the address and the token"),
    "other content": (lambda request: request.reply(200, tar_of(member("extra"))), "does not match its digest"),
}


@pytest.mark.parametrize("kind", BAD_SERVERS)
def test_a_bad_server_is_refused_and_nothing_is_cached(serve, access, cache, kind):
    answer, words = BAD_SERVERS[kind]
    assert words in refusal(f"{serve(answer).url}/b?signature={TOKEN}", access)
    assert [path.suffix for path in cache.iterdir()] == [".lock"]


def test_a_password_in_the_url_is_refused_and_not_repeated(serve, access):
    assert "Give it as the token" in refusal(serve().url.replace("://", f"://me:{TOKEN}@"), access)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], env=environment, text=True).strip()


def commit(folder, tag):
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", tag], ["tag", "-am", tag, tag]):
        git(folder, *arguments)
    return git(folder, "rev-parse", "HEAD")


def test_a_git_tag_or_commit_has_the_digest_of_its_folder(folder, cache):
    first = commit(folder, "release/v1")
    write_files(folder, {"later": b"x"})
    commit(folder, "v2")
    for ref in ("release/v1", first):
        assert read_source(f"git+file://{folder}@{ref}", SourceAccess()) == FILES
    assert "does not match its digest" in refusal(f"git+file://{folder}@main", None)
    assert "couldn't find remote ref v3" in refusal(f"git+file://{folder}@v3", None)
    assert not list(cache.glob("git-*"))


def test_git_attributes_do_not_alter_a_blueprint_in_a_subdirectory(folder):
    (folder.parent / ".gitattributes").write_text("*.yaml export-ignore eol=crlf\n")
    commit(folder.parent, "v1")
    assert load_blueprint(f"git+file://{folder.parent}@v1#subdirectory=site", DIGEST).files == FILES


def test_a_link_in_git_is_refused(folder):
    (folder / "odd").symlink_to("blueprint.yaml")
    commit(folder, "v1")
    assert "'odd' is a link" in refusal(f"git+file://{folder}@v1", None)


@pytest.mark.parametrize("ending", ["", "@", "@--upload-pack=true", "@v1:refs/heads/x", "@v1#folder"])
def test_git_needs_one_plain_ref(folder, ending):
    assert "names no tag, branch or commit" in refusal(f"git+file://{folder}{ending}", None)


def test_git_over_https_sends_the_token_and_follows_no_redirect(folder, serve, access):
    commit(folder, "v1")
    server, proxy = serve(lambda request: request.git(folder.parent)), serve(Handler.tunnel, tls=False)
    moved = serve(lambda request: request.reply(302, Location=server.url + request.path))
    assert "302" in refusal(f"git+{moved.url}/site@v1", access)
    assert server.requests == []

    assert load_blueprint(f"git+{server.url}/site@v1", DIGEST, replace(access, proxy=proxy.url)).files == FILES
    basic = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    assert {header for _, header in server.requests} == {f"Basic {basic}"}
    assert proxy.requests
