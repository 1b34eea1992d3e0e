"""The fleet report: its data, and its table."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator

from .last_seen import LastSeen
from .report import Answer, Data, Report, age, counted, section, stamp, table

# A state that somebody chose is no cause for alarm.
_AS_INTENDED = {("running", "healthy"), ("stopped", "stopped"), ("quarantined", "quarantined")}
COLUMNS = (
    "Agent",
    "Health",
    "OpenShell",
    "Blueprint",
    "Model",
    "Key",
    "Presets",
    "Approved",
    "Pending",
    "Drift",
    "Backup",
)


def build(answers: list[Answer], options: Data) -> Report:
    now = time.time()
    warnings: set[str] = set()
    hosts = [_host(answer, options, now, warnings) for answer in answers]
    entries = [row for host in hosts for row in rows(host, now)]
    summary: Data = {
        "hosts": len(hosts),
        "agents": sum(len(host["agents"]) for host in hosts),
        "health": dict(Counter(row["health"] for row in entries).most_common()),
        "need_attention": sum(bool(row["attention"]) for row in entries),
    }
    headline = ", ".join(f"{count} {health}" for health, count in summary["health"].items())
    lines = [
        *table([column.upper() for column in COLUMNS], (row["cells"] for row in entries), widest=40),
        *section("Needs attention:", (f"{row['label']}: {note}" for row in entries for note in row["attention"])),
        "",
        f"{counted(len(hosts), 'host')}: {headline}.",
        *warnings,
    ]
    report = Report({"generated_at": stamp(now), "summary": summary, "hosts": hosts}, lines)
    if options["html_file"]:
        from .page import render

        report.files[options["html_file"]] = render(report.data, COLUMNS, entries)
    return report


def _host(answer: Answer, options: Data, now: float, warnings: set[str]) -> Data:
    memory = LastSeen(options["cache"], answer.host, answer.scope)
    seen: Data = memory.load() if answer.error else {"at": now, "agents": answer.agents}
    if not (answer.error or options["check_mode"]):
        try:
            memory.save(answer.agents, now)
        except OSError as error:
            warnings.add(
                f"This state is not remembered: {error.strerror}. Set nemoclaw_status_cache to another folder."
            )
    return {
        "host": answer.host,
        "reachable": answer.reached,
        "current": not answer.error,
        "error": answer.error,
        "seen_at": stamp(seen["at"]) if seen else None,
        "age_seconds": int(now - seen["at"]) if seen else None,
        "agents": [{"host": answer.host, **one, "attention": list(_attention(one))} for one in seen.get("agents", [])],
    }


def _attention(agent: Data) -> Iterator[str]:
    if (agent["state"], agent["health"]) not in _AS_INTENDED:
        yield f"{agent['health']}, and should be {agent['state']}" if agent["state"] != "running" else agent["health"]
    if agent["key"] in ("outdated", "set by hand"):
        yield f"its key is {agent['key']}"
    if agent["drift"]:
        yield f"drift in {', '.join(dict.fromkeys(one['resource'] for one in agent['drift']))}"
    if agent["pending"]:
        yield f"{counted(len(agent['pending']), 'request')} waiting"
    if agent["global_policy"]:
        yield "a global policy overrides the declared one"
    if agent["unmanaged_sandboxes"]:
        yield f"sandboxes that are not managed: {', '.join(agent['unmanaged_sandboxes'])}"
    yield from (problem for problem in agent["problems"] if not (agent["global_policy"] and "global policy" in problem))


def rows(host: Data, now: float) -> Iterator[Data]:
    """A row for each agent, or one for a host that shows none."""
    answer = Answer(host["host"], host["agents"])
    away = None if host["current"] else "unreadable" if host["reachable"] else "unreachable"
    notes = [f"{away}: {host['error']}"] if away else []
    if not host["agents"]:
        health = away or "no agent"
        shown = f"{away} (never seen)" if away and not host["seen_at"] else health
        cells = [host["host"], shown, *["-"] * (len(COLUMNS) - 2)]
        yield {"label": host["host"], "health": health, "cells": cells, "attention": notes, "host": host, "agent": None}
    for agent in host["agents"]:
        shown = f"{away} ({agent['health']} {age(host['age_seconds'])} ago)" if away else agent["health"]
        yield {
            "label": answer.label(agent),
            "health": away or agent["health"],
            "cells": [answer.label(agent), shown, *_facts(agent, now)],
            "attention": notes or agent["attention"],
            "host": host,
            "agent": agent,
        }


def _facts(agent: Data, now: float) -> list[str]:
    blueprint, backup = agent["blueprint"], agent["last_backup"]
    return [
        agent["openshell"] or "?",
        f"{blueprint['version']} {blueprint['digest'].removeprefix('sha256:')[:8]}",
        agent["model"] or "?",
        agent["key"] or "?",
        ", ".join(agent["presets"]) or "none",
        *("?" if agent[name] is None else str(len(agent[name])) for name in ("approvals", "pending", "drift")),
        f"{age(now - backup['taken_at'])} ago" if backup else "none",
    ]
