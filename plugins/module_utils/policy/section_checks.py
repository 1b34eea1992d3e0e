"""Checks the sections of a policy other than its network rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from .faults import Fault, Location, Severity, quoted
from .fields import Document, endpoints_of
from .hosts import host_matches, may_overlap, pattern_problem

_WORKING_FOLDER = "/sandbox"
_MOST_PATHS, _LONGEST_PATH = 256, 4096
_MOST_FILTERS, _MOST_FILTER_HOSTS = 10, 32
_BUILT_IN_FILTER = "openshell/regex"


def filesystem_faults(section: Document) -> Iterator[Fault]:
    read_only, writable = section.get("read_only", []), section.get("read_write", [])
    if len(read_only) + len(writable) > _MOST_PATHS:
        yield Fault(("filesystem_policy",), f"lists over {_MOST_PATHS} paths. List their parent folders instead.")
        return
    for field in ("read_only", "read_write"):
        for index, path in enumerate(section.get(field, [])):
            if problem := _path_problem(path, writable=field == "read_write"):
                yield Fault(("filesystem_policy", field, index), problem)
    open_folders = [*writable, *([_WORKING_FOLDER] if section.get("include_workdir") else [])]
    for index, path in enumerate(read_only):
        parent = next((each for each in open_folders if each and PurePosixPath(path).is_relative_to(each)), None)
        if parent:
            yield Fault(
                ("filesystem_policy", "read_only", index),
                f"{quoted(path)} stays writable, because all of {quoted(parent)} is. "
                "Move it out of that folder, or remove the line.",
                Severity.INHERITED,
            )


def _path_problem(path: str, *, writable: bool) -> str | None:
    if not path.startswith("/") or ".." in path.split("/") or len(path.encode()) > _LONGEST_PATH:
        return f"{quoted(path)} is refused by OpenShell. Write an absolute path with no `..`, under 4096 bytes."
    if "*" in path:
        return f"{quoted(path)} names no file, as there are no globs here. Name the folder: all of it is covered."
    if writable and not set(path.split("/")) - {"", "."}:
        return "makes everything writable. List the folders that need to be."
    return None


def process_faults(section: Document) -> Iterator[Fault]:
    for field, identity in section.items():
        numeric = re.fullmatch(r"[1-9][0-9]{0,9}", identity) and int(identity) < 2**32 - 1
        if identity not in ("", "sandbox") and not numeric:
            yield Fault(("process", field), f"{quoted(identity)} is refused. Write `sandbox`, or an id other than 0.")


def middleware_faults(policy: Document) -> Iterator[Fault]:
    filters = policy.get("network_middlewares", {})
    if len(filters) > _MOST_FILTERS:
        yield Fault(("network_middlewares",), f"has over {_MOST_FILTERS} entries. Remove some.")
        return
    first_with_order: dict[int, str] = {}
    for key, entry in filters.items():
        at = ("network_middlewares", key)
        first = first_with_order.setdefault(entry.get("order", 0), key)
        if first != key:
            yield Fault((*at, "order"), f"is the same as that of {quoted(first)}. Give each its own.")
        yield from _implementation_faults(at, entry)
        yield from _selector_faults(at, entry, policy)


def _implementation_faults(at: Location, entry: Document) -> Iterator[Fault]:
    name = entry.get("middleware", "")
    if name == _BUILT_IN_FILTER:
        if entry.get("config", {}) not in ({}, {"mode": "redact"}):
            yield Fault((*at, "config"), f"{name} takes only `mode: redact`. Remove the rest.")
    elif not name or name.startswith("openshell/"):
        yield Fault(
            (*at, "middleware"), f"{quoted(name)} is not built in. Write {_BUILT_IN_FILTER}, or your own's name."
        )
    else:
        message = f"{quoted(name)} is not built in. Register it with each gateway first, or the policy is refused."
        yield Fault((*at, "middleware"), message, Severity.WARNING)


def _selector_faults(at: Location, entry: Document, policy: Document) -> Iterator[Fault]:
    at = (*at, "endpoints")
    include, exclude = (entry.get("endpoints", {}).get(field, []) for field in ("include", "exclude"))
    if not include or len(include) + len(exclude) > _MOST_FILTER_HOSTS:
        yield Fault(at, f"needs hosts under `include`. List from 1 to {_MOST_FILTER_HOSTS}, counting `exclude`.")
        return
    for pattern in include + exclude:
        if problem := pattern_problem(pattern):
            yield Fault(at, problem)
        elif any("**" in label and label != "**" for label in pattern.split(".")):
            yield Fault(at, f"OpenShell refuses {quoted(pattern)}. Use ** only as a whole label.")
    if entry.get("on_error") == "fail_open":
        return
    for where, endpoint in endpoints_of(policy):
        host = endpoint.get("host", "")
        if endpoint.get("tls") != "skip" or not any(may_overlap(pattern, host) for pattern in include):
            continue
        if not any(pattern == host or ("*" not in host and host_matches(pattern, host)) for pattern in exclude):
            yield Fault(at, f"cannot filter {quoted(host)}, which has `tls: skip`. Exclude that host.", other=where)
