"""`curl` in a sandbox. It opens no connection: the loaded policy alone decides its answer."""

from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from .agent import is_up, own_sandbox
from .policies import entries, latest
from .rules import is_private, propose

PROGRAM = "/usr/bin/curl"


def verdict(sandbox, host, port):
    revision = latest(sandbox)
    homes = {
        key
        for key, entry in entries(revision["policy"]).items()
        if any(fnmatchcase(PROGRAM, one["path"]) for one in entry.get("binaries", []))
        for one in entry["endpoints"]
        if fnmatchcase(host, one.get("host", "*")) and port in one.get("ports", [one.get("port")])
    }
    if revision["status"] != "loaded" or not homes:
        propose(sandbox, host, port, PROGRAM)
        return "policy_denied"
    # An approved name may not lead to a private address. A declared name, or a literal address, may.
    return "ssrf_denied" if is_private(host) and not host[0].isdigit() and homes <= {*revision["marked"]} else "allowed"


def main(world, args):
    url = urlsplit(args[-1])
    if url.hostname == "127.0.0.1":
        return 0 if is_up(world, own_sandbox(world)) else 7
    answer = verdict(own_sandbox(world), url.hostname, url.port or {"http": 80, "https": 443}[url.scheme])
    print((200 if answer == "allowed" else 403) if "%{http_code}" in args else answer, end="")
