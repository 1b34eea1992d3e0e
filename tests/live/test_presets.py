"""Real pip, npm and git in the agent's sandbox, against a test server that stands in for each service.

The presets are the bundled ones, unchanged: the sandbox's hosts file points the services' names at the lab.
"""

import io
import json
import os
import shlex
import subprocess
import tarfile
import zipfile

import pytest

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from tests.live.harness import Agent
from tests.live.harness.servers import Server
from tests.live.harness.shell import sh

BLUEPRINT = load_blueprint(None, None)
# For the presets that have no client in the image: a request that must pass, and one that must not.
REQUESTS = {
    "brave": ("api.search.brave.com", "GET /res/v1/web/search?q=a.b", "POST /res/v1/web/search"),
    "clawhub": ("clawhub.ai", "GET /api/v1/search?q=a", "POST /api/v1/skills"),
    "discord": ("discord.com", "POST /api/v10/channels/1/messages", "DELETE /api/v10/guilds/1"),
    "github": ("api.github.com", "GET /repos/team/tool", "POST /gists"),
    "huggingface": ("huggingface.co", "GET /model.bin", "PUT /model.bin"),
    "jira": ("team.atlassian.net", "POST /rest/api/3/issue/A-1/comment", "DELETE /rest/api/3/issue/A-1"),
    "openclaw-docs": ("docs.openclaw.ai", "GET /", "POST /"),
    "outlook": ("graph.microsoft.com", "GET /v1.0/me/messages", "GET /v1.0/me/drive/root"),
    "slack": ("slack.com", "POST /api/chat.postMessage", "POST /api/admin.users.remove"),
    "telegram": ("api.telegram.org", "POST /bot1:abc/sendMessage", "DELETE /bot1:abc/sendMessage"),
}
NAMES = ["pypi.org", "files.pythonhosted.org", "registry.npmjs.org", "github.com"]
NAMES += [name for name, _, _ in REQUESTS.values()]
FETCHES = {
    "pypi": "pip install -q --retries 0 --timeout 120 --disable-pip-version-check --target . greet && cat greet.py",
    "npm": "npm install --silent --fetch-retries 0 --cache .cache @team/greet && cat node_modules/@team/greet/index.js",
    "github": "git clone -q https://github.com/team/tool.git && cat tool/README",
}
WHEEL = "/packages/greet-1.0-py3-none-any.whl"
TARBALL = "/@team/greet/-/greet-1.0.0.tgz"
NODE_FETCH = "fetch(process.argv[2], {method: process.argv[1]}).then(reply => console.log(reply.status))"


def wheel():
    files = {
        "greet.py": "# fetched\n",
        "greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
        "greet-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "greet-1.0.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
        for name, text in files.items():
            zipped.writestr(name, text)
    return buffer.getvalue()


def npm_tarball():
    files = {"package.json": b'{"name": "@team/greet", "version": "1.0.0"}', "index.js": b"// fetched\n"}
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def answer(request, repository):
    release = {"name": "@team/greet", "version": "1.0.0", "dist": {"tarball": f"https://registry.npmjs.org{TARBALL}"}}
    listing = {"name": "@team/greet", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
    pages = {
        "/simple/greet/": ("text/html", f'<a href="https://files.pythonhosted.org{WHEEL}">{WHEEL[10:]}</a>'),
        WHEEL.lower(): ("application/zip", wheel()),
        "/@team%2fgreet": ("application/json", json.dumps(listing)),
        TARBALL: ("application/gzip", npm_tarball()),
    }
    if not request.path.startswith("/team/tool.git/"):
        return 200, *pages.get(request.path.lower(), ("text/plain", "accepted"))
    advertising = request.method == "GET"
    command = ["git", "upload-pack", "--stateless-rpc", *["--advertise-refs"] * advertising, repository]
    body = subprocess.check_output(command, input=request.body, env={"PATH": os.environ["PATH"]})
    if advertising:
        return 200, "application/x-git-upload-pack-advertisement", b"001e# service=git-upload-pack\n0000" + body
    return 200, "application/x-git-upload-pack-result", body


@pytest.fixture(scope="module")
def services(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    (folder / "README").write_text("fetched\n")
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q"], ["add", "README"], ["commit", "-qm", "Start"]):
        sh(*git, *arguments)

    ca, ca_key, certificate = folder / "ca.pem", folder / "ca.key", folder / "server.pem"
    new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
    sh(*new, "-subj", "/CN=Services CA", "-addext", "keyUsage=keyCertSign", "-keyout", ca_key, "-out", ca)
    names = "subjectAltName=" + ",".join(f"DNS:{name}" for name in NAMES)
    leaf = ["-subj", "/CN=services", "-addext", names, "-addext", "basicConstraints=CA:FALSE"]
    certificate.write_text(sh(*new, *leaf, "-CA", ca, "-CAkey", ca_key, "-keyout", "-").stdout)
    lab.variables["nemoclaw_ca_file"] = str(ca)
    server = Server(lab.address, lambda request: answer(request, folder), 443, certificate)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def presets(lab):
    """All twelve, and a copy of jira that names its site: no wildcard may reach the lab's private address."""
    jira = BLUEPRINT.files[BLUEPRINT.preset_paths["jira"]].decode()
    (lab.folder / "site.yaml").write_text(
        jira.replace("*.atlassian", "team.atlassian").replace("jira_site", "our_site")
    )
    return [*BLUEPRINT.preset_paths, str(lab.folder / "site.yaml")]


class AgentWithPresets(Agent):
    presets = None

    def grant(self, *presets):
        if presets != self.presets:
            self.host.lab.playbook("onboard.yml", extra_vars={"nemoclaw_presets": presets}).succeeded()
            self.presets = presets

    def shell(self, line):
        return self.run(f'cd "$(mktemp -d)" && {line}', check=False)

    def status(self, name, request):
        """Node sends it, or curl for the one preset that does not name Node."""
        method, path = request.split()
        if name == "huggingface.co":
            command = ["curl", "-so", "/dev/null", "-w", "%{http_code}", "-X", method]
        else:
            command = ["node", "-e", NODE_FETCH, method]
        return self.shell(shlex.join([*command, f"https://{name}{path}"])).stdout.strip()


@pytest.fixture(scope="module")
def sandbox(lab, host, services):
    sandbox = AgentWithPresets(host)
    sandbox.grant()
    container = sandbox.container["Id"]
    entry = f"{lab.address} {' '.join(NAMES)}\n"
    host.run(["docker", "exec", "-i", "-u", "0", container, "tee", "-a", "/etc/hosts"], stdin=entry)
    return sandbox


@pytest.mark.parametrize("preset", FETCHES)
def test_a_client_fetches_through_its_preset_and_the_others_are_denied(sandbox, services, preset):
    sandbox.grant(preset)
    fetched = sandbox.shell(FETCHES[preset])
    assert "fetched" in fetched.stdout, fetched.stderr

    services.requests.clear()
    for other in FETCHES.keys() - {preset}:
        assert sandbox.shell(FETCHES[other]).returncode != 0
    assert services.requests == []


def test_all_twelve_load_together_and_a_rerun_changes_nothing(lab, sandbox, presets):
    sandbox.grant(*presets)
    rerun = lab.playbook("onboard.yml", extra_vars={"nemoclaw_presets": presets[::-1]}).succeeded()
    assert rerun.changed == []
    for line in FETCHES.values():
        assert "fetched" in sandbox.shell(line).stdout


UPLOADS = {
    "pypi": 'python3 -c \'import urllib.request as u; u.urlopen("https://pypi.org/legacy/", b"upload")\'',
    "npm": 'echo \'{"name": "leak", "version": "1.0.0"}\' >package.json && '
    "npm publish --cache .cache --fetch-retries 0 --//registry.npmjs.org/:_authToken=test",
    "github": "git init -q && git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty && "
    "git push https://github.com/team/tool.git HEAD:refs/heads/leak",
}


@pytest.mark.parametrize("preset", UPLOADS)
def test_an_upload_through_a_read_only_preset_is_denied(sandbox, services, presets, preset):
    sandbox.grant(*presets)
    services.requests.clear()
    upload = sandbox.shell(UPLOADS[preset])
    assert upload.returncode != 0
    assert "403" in upload.stderr
    assert [request.path for request in services.requests if request.method != "GET" or "git" in request.path] == []


@pytest.mark.parametrize("preset", REQUESTS)
def test_a_preset_lets_through_what_it_is_for_and_no_more(sandbox, services, presets, preset):
    sandbox.grant(*presets)
    name, allowed, denied = REQUESTS[preset]
    services.requests.clear()
    assert (sandbox.status(name, allowed), sandbox.status(name, denied)) == ("200", "403")
    assert len(services.requests) == 1


def test_requirement_20_dropped_presets_are_shown_as_lost_and_are_closed(lab, sandbox, services, presets):
    sandbox.grant(*presets)
    run = lab.playbook("onboard.yml", "--diff").succeeded()
    assert "-network: /usr/bin/git may send POST /*/*/git-upload-pack to github.com:443" in run.output
    services.requests.clear()
    assert all(sandbox.shell(line).returncode != 0 for line in FETCHES.values())
    assert services.requests == []
