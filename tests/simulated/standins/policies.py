"""`openshell policy`. Written from OpenShell's behaviour, and sharing no code with the collection."""

import json
import sys
import time

from .cli import after_0_0_111, command, dim, done, refusal, sandbox_of
from .world import new_id, show_json

ADDED_AT_START = {"read_only": ["/usr", "/lib", "/etc", "/var/log", "/proc", "/dev/urandom"], "read_write": ["/tmp"]}
DEFAULT = {
    "version": 1,
    "filesystem_policy": {
        "include_workdir": True,
        "read_only": ["/usr", "/lib", "/proc", "/dev/urandom", "/app", "/etc", "/var/log"],
        "read_write": ["/tmp", "/dev/null"],
    },
    "landlock": {"compatibility": "best_effort"},
}
NO_ACCESS = "protocol requires rules or access to define allowed traffic"


def _pruned(value):
    if isinstance(value, dict):
        return {key: kept for key, one in value.items() if (kept := _pruned(one))}
    return [_pruned(one) for one in value] if isinstance(value, list) else value


def read(path):
    """A policy file, which must be JSON, in the form in which OpenShell reads it back."""
    with open(path) as file:
        policy = _pruned(json.load(file))
    if "filesystem_policy" in policy:
        policy["filesystem_policy"].setdefault("include_workdir", False)
    for key, entry in entries(policy).items():
        entry.setdefault("name", key)
        for endpoint in entry.get("endpoints", []):
            if len(endpoint.get("ports", [])) == 1:
                (endpoint["port"],) = endpoint.pop("ports")
    return policy


def entries(policy):
    return policy.get("network_policies", {})


def _load_error(policy):
    for key, entry in entries(policy).items():
        for number, one in enumerate(entry.get("endpoints", [])):
            if one.get("protocol") in ("rest", "websocket", "graphql") and not {"rules", "access"} & one.keys():
                return f"network policy '{key}': endpoint {number} has invalid L7 configuration: {NO_ACCESS}"
    return ""


def checked(world, policy):
    """0.0.111 accepts a policy that cannot load."""
    if after_0_0_111(world) and _load_error(policy):
        raise refusal("invalid", f"policy contains unsafe content: {_load_error(policy)}")
    return policy


def latest(sandbox):
    return sandbox["revisions"][-1]


def active_version(sandbox):
    return max((one["version"] for one in sandbox["revisions"] if "loaded_at_ms" in one), default=0)


def submit(sandbox, policy, marked=()):
    """Store a revision. `marked` are its entries that came from approvals, which no command shows."""
    for revision in sandbox["revisions"]:
        revision["status"] = "failed" if revision["status"] == "failed" else "superseded"
    version, now = len(sandbox["revisions"]) + 1, int(time.time() * 1000)
    revision = {"version": version, "hash": new_id(), "status": "pending", "created_at_ms": now}
    sandbox["revisions"].append({**revision, "policy": policy, "marked": sorted(marked)})
    if sandbox.get("phase") == "Ready":
        _load(latest(sandbox))
    return latest(sandbox)


def _load(revision):
    if problem := _load_error(revision["policy"]):
        revision.update(status="failed", load_error=problem)
    else:
        revision.update(status="loaded", loaded_at_ms=int(time.time() * 1000))


def load_at_start(sandbox):
    revision = latest(sandbox)
    _load(revision)
    paths = revision["policy"].get("filesystem_policy", {"include_workdir": True})
    listed = [*paths.get("read_only", []), *paths.get("read_write", [])]
    added = {access: [path for path in usual if path not in listed] for access, usual in ADDED_AT_START.items()}
    if entries(revision["policy"]) and any(added.values()):
        paths = {**paths, **{access: paths.get(access, []) + more for access, more in added.items() if more}}
        submit(sandbox, {**revision["policy"], "filesystem_policy": paths}, revision["marked"])


def _check_start_time_sections(policy, first):
    for section in ("landlock", "process"):
        if policy.get(section) != first.get(section):
            raise refusal("invalid", f"{section} policy cannot be changed on a live sandbox (applied at startup)")
    for access in ADDED_AT_START:
        for path in first.get("filesystem_policy", {}).get(access, []):
            if path not in policy.get("filesystem_policy", {}).get(access, []):
                raise refusal("invalid", f"filesystem {access} path '{path}' cannot be removed on a live sandbox")


@command("policy set")
def set_policy(world, name, *, policy):
    sandbox = sandbox_of(world, name)
    document, last = checked(world, read(policy)), latest(sandbox)
    _check_start_time_sections(document, sandbox["revisions"][0]["policy"])
    if document == last["policy"] and not last["marked"]:  # Even if that revision failed.
        return print(
            dim("·"), f"Policy unchanged (version {last['version']}, hash: {last['hash'][:12]})", file=sys.stderr
        )
    new = submit(sandbox, document)
    done(f"Policy version {new['version']} submitted (hash: {new['hash'][:12]})", file=sys.stderr)


@command("policy get")
def get_policy(world, name=None, *, base=False, rev=None, **options):
    if "global" in options:
        raise refusal("absent", "no global policy revision found")
    sandbox = sandbox_of(world, name)
    if rev and int(rev) > len(sandbox["revisions"]):
        raise refusal("absent", "no policy revision found for this sandbox")
    revision = sandbox["revisions"][int(rev or 0) - 1]
    if rev:
        shown = {key: one for key, one in revision.items() if key not in ("policy", "marked")}
        shown["active_version"] = active_version(sandbox)
    else:
        shown = {"version": revision["version"], "active_version": revision["version"], "hash": revision["hash"]}
        shown.update(status="effective", policy_source="sandbox", config_revision=revision["created_at_ms"])
    show_json({**shown, "scope": "sandbox", "sandbox": name, **({"policy": revision["policy"]} if base else {})})
