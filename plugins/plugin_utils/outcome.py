"""What became of each host in a run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

FORMAT = 1


def sum_up(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Reads the plans, and the groups in which the rollout notes its progress."""
    changing, tried, done, failed, gone = (
        set(variables["groups"].get(f"nemoclaw_{name}", [])) for name in ("changing", "tried", "done", "failed", "gone")
    )
    outcome: dict[str, Any] = {"changed": [], "unchanged": [], "unreachable": [], "held_back": [], "failed": {}}
    for name in variables["ansible_play_hosts_all"]:
        own = variables["hostvars"][name]
        plan = own.get("__nemoclaw_plan") or {"failed": True, "msg": "Its variables were refused."}
        if name in failed:
            outcome["failed"][name] = str(own["ansible_failed_result"].get("msg"))
        elif plan.get("unreachable") or name in gone or name in tried - done:
            outcome["unreachable"].append(name)
        elif plan.get("failed"):
            outcome["failed"][name] = str(plan.get("msg"))
        elif name in changing - tried:
            outcome["held_back"].append(name)
        elif plan["facts"].get("refusal"):
            outcome["failed"][name] = str(plan["facts"]["refusal"])
        else:
            outcome["changed" if name in done or plan["steps"] else "unchanged"].append(name)
    return {"format": FORMAT, "check_mode": variables["ansible_check_mode"], **outcome}


def left_out(outcome: dict[str, Any]) -> dict[str, str]:
    kinds = ("failed", "unreachable", "held_back")
    return {kind.replace("_", " "): ", ".join(outcome[kind]) for kind in kinds if outcome[kind]}
