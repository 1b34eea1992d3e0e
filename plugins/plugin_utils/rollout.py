"""How far a rollout has come, and what became of each host.

A host's `__nemoclaw_progress` is unset until its turn; then `gone`, or `trying` and later `done` or `failed`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

FORMAT = 1
PROGRESS = "__nemoclaw_progress"
_NO_PLAN: dict[str, Any] = {"failed": True, "msg": "Its variables were refused."}


def progress(hostvars: Mapping[str, Any], hosts: list[str]) -> dict[str, list[str]]:
    """Builders lead those that wait, since the rest need them."""
    turns = {name: hostvars[name].get(PROGRESS) for name in hosts}
    waiting = [name for name in hosts if not turns[name] and hostvars[name]["__nemoclaw_plan"].get("steps")]
    builders = {hostvars[name].get("nemoclaw_image_builder") for name in waiting}
    return {
        "waiting": sorted(waiting, key=lambda name: name not in builders),
        "tried": [name for name in hosts if turns[name] in ("trying", "done", "failed")],
        "failed": [name for name in hosts if turns[name] == "failed"],
    }


def removes_every_agent(hostvars: Mapping[str, Any], hosts: list[str]) -> bool:
    """Whether `absent` holds for all of `hosts`, those without a plan too, and some agent is still there."""
    plans = {name: plan for name in hosts if "spec" in (plan := hostvars[name].get("__nemoclaw_plan") or {})}
    if any(plan["spec"]["state"] != "absent" for plan in plans.values()):
        return False
    undeclared = {name for name in hosts if str(hostvars[name].get("nemoclaw_state")).strip().lower() != "absent"}
    # A state that a host's own variables lack is the play's, and so it is every host's.
    for_all = not undeclared or bool(undeclared & plans.keys())
    return for_all and any(plan["steps"] for plan in plans.values())


def sum_up(hostvars: Mapping[str, Any], hosts: list[str], check_mode: bool) -> dict[str, Any]:
    outcome: dict[str, Any] = {"changed": [], "unchanged": [], "unreachable": [], "held_back": [], "failed": {}}
    for name in hosts:
        own = hostvars[name]
        turn, plan = own.get(PROGRESS), own.get("__nemoclaw_plan") or _NO_PLAN
        if turn == "failed":
            outcome["failed"][name] = str(own["ansible_failed_result"].get("msg"))
        elif turn in ("gone", "trying") or plan.get("unreachable"):
            outcome["unreachable"].append(name)
        elif plan.get("failed"):
            outcome["failed"][name] = str(plan.get("msg"))
        elif plan["steps"] and not (turn or check_mode):
            outcome["held_back"].append(name)
        elif plan["facts"].get("refusal"):
            outcome["failed"][name] = str(plan["facts"]["refusal"])
        else:
            outcome["changed" if turn or plan["steps"] else "unchanged"].append(name)
    return {"format": FORMAT, "check_mode": check_mode, **outcome}


def why_left_out(own: Mapping[str, Any], outcome: dict[str, Any]) -> str | None:
    """`own` is a host's variables."""
    turn = own.get(PROGRESS)
    if turn == "failed":
        return f"{own['ansible_failed_task']['name']} failed. {own['ansible_failed_result'].get('msg', '')}"
    if turn == "gone":
        return "This host stopped answering before its turn, and is as it was. Run again when it is back."
    if own["inventory_hostname"] in outcome["held_back"]:
        return (
            f"Held back, and as it was, because the rollout failed on {', '.join(outcome['failed'])}. "
            "Fix that, or leave it out with --limit."
        )
    return None


def left_out(outcome: dict[str, Any]) -> str:
    kinds = ("failed", "unreachable", "held_back")
    return "; ".join(f"{kind.replace('_', ' ')}: {', '.join(outcome[kind])}" for kind in kinds if outcome[kind])
