"""Reads one ref of a git repository. Nothing is checked out, so no hook, filter or attribute has a say."""

from __future__ import annotations

import base64
import io
import os
import re
import tempfile
from functools import partial
from urllib.parse import unquote, urlsplit

from ...module_utils.errors import FleetError
from ...module_utils.printable import spelled_out
from ...module_utils.process import run
from .cache import writing_to
from .sources import GIT_FORM, SourceAccess, label
from .tree import MOST_BYTES, Files, Tree, too_large

_SECONDS = 300
_LARGEST_FETCH = 8 * MOST_BYTES  # The repository may hold more than the blueprint.
_LARGEST_LISTING = 4 * 2**20
_LARGEST_ALLOCATION = 2 * MOST_BYTES
_PLAIN_FILE_MODES = ("100644", "100755")
# The user's own choice of configuration and SSH command stays. Whatever points at another repository goes.
_INHERITED = re.compile(r"(?!GIT_)|GIT_(SSH|SSL_CA|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)")


def read_git(source: str, access: SourceAccess) -> Files:
    """`source` is `git+SCHEME://HOST/PATH@REF`, with an optional `#subdirectory=FOLDER`."""
    name, url = label(source), urlsplit(source)
    path, _, ref = url.path.rpartition("@")
    folder = re.fullmatch(r"(?:subdirectory=(.+))?", unquote(url.fragment))
    if not path or not re.fullmatch(r"\w[\w./+-]*", ref) or not folder or url.netloc.startswith("-"):
        raise FleetError(
            f"{name} names no tag, branch or commit. Write {GIT_FORM}, then #subdirectory=FOLDER if need be."
        )
    remote = f"{url.scheme.removeprefix('git+')}://{url.netloc}{path}"
    with writing_to(access.cache), tempfile.TemporaryDirectory(prefix="git-", dir=access.cache) as scratch:
        git = partial(_git, _environment(remote, access, scratch), name)
        git(_LARGEST_LISTING, "init", "--quiet", "--bare", "--template=")
        git(_LARGEST_FETCH, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", remote, ref)
        listing = git(_LARGEST_LISTING, "ls-tree", "-r", "-l", "-z", f"FETCH_HEAD:{(folder[1] or '').strip('/')}")
        tree = Tree(name)
        entries = [_entry(line, tree) for line in os.fsdecode(listing).split("\0") if line]
        if sum(size for _, size, _ in entries) > MOST_BYTES:
            raise too_large(name)
        wanted = "".join(f"{blob}\n" for blob, _, _ in entries).encode()
        blobs = io.BytesIO(git(_LARGEST_FETCH, "cat-file", "--batch", stdin=wanted))
    for _, size, file in entries:
        blobs.readline()
        content = blobs.read(size + 1)[:-1]
        tree.add_file(file, size, partial(bytes, content))
    return tree.files()


def _entry(line: str, tree: Tree) -> tuple[str, int, str]:
    details, _, file = line.partition("\t")
    mode, _, blob, size = details.split()
    if mode not in _PLAIN_FILE_MODES:
        raise tree.special(file)
    return blob, int(size), file


def _git(environment: dict[str, str], name: str, largest_file: int, *arguments: str, stdin: bytes = b"") -> bytes:
    """Git has no limit on what it fetches or prints, so both go to files under the shell's limit on file size."""
    limited = ["sh", "-c", f'ulimit -f {largest_file // 512} && exec git "$@"', "git", *arguments]
    with tempfile.TemporaryFile(dir=environment["GIT_DIR"]) as output:
        outcome = run(limited, env=environment, timeout=_SECONDS, stdin=stdin, stdout_file=output.fileno())
        if outcome.rc:
            said = spelled_out(" ".join(outcome.message.split())) or "it is past the limits on size and file count"
            raise FleetError(
                f"Could not read {name} with git: {said}\n"
                "Check that git is installed, and the address, ref, folder and token. Redirects are not followed."
            )
        output.seek(0)
        return output.read()


def _environment(remote: str, access: SourceAccess, repository: str) -> dict[str, str]:
    """Settings go in the environment, where other users cannot read the token."""
    settings = {"http.followRedirects": "false", "fetch.unpackLimit": "1", "gc.auto": "0", "maintenance.auto": "false"}
    if token := access.checked_token():
        basic = base64.b64encode((token if ":" in token else f"x-access-token:{token}").encode()).decode()
        settings[f"http.{remote}.extraHeader"] = f"Authorization: Basic {basic}"
    if access.proxy:
        settings["http.proxy"] = access.proxy
    environment = {name: value for name, value in os.environ.items() if _INHERITED.match(name)}
    if ca_file := access.checked_ca_file():
        environment["GIT_SSL_CAINFO"] = ca_file
    for index, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment | {
        "GIT_CONFIG_COUNT": str(len(settings)),
        "GIT_DIR": os.path.abspath(repository),
        "GIT_ALLOW_PROTOCOL": "https:ssh:file",
        "GIT_ALLOC_LIMIT": str(_LARGEST_ALLOCATION),
        "GIT_TERMINAL_PROMPT": "0",
    }
