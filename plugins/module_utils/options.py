"""The values that both the controller and the modules take, and their checks."""

from __future__ import annotations

import math
import re
from typing import Any

from .errors import FleetError

UNTIL_STOP = "stop"
FOR_LIFE = "sandbox"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}

AGENT_OPTIONS: dict[str, Any] = {"host": {"type": "dict", "required": True}, "spec": {"type": "dict", "required": True}}
_STEPS = "record quarantine relay revocation volumes config trust sandbox policy upkeep verify"
STEP_OPTIONS: dict[str, Any] = {
    **AGENT_OPTIONS,
    "step": {"type": "str", "choices": _STEPS.split(), "required": True},
    "facts": {"type": "dict", "required": True},
}


def lifetime_seconds(lifetime: str) -> float:
    """How long an approval lasts by the clock."""
    if lifetime in (UNTIL_STOP, FOR_LIFE):
        return math.inf
    if not (lifetime[:-1].isdecimal() and lifetime[-1] in _UNITS):
        raise FleetError(
            f"{lifetime!r} is not a lifetime for approvals. Use stop, sandbox, or a duration like 30m, 8h or 7d."
        )
    return int(lifetime[:-1]) * _UNITS[lifetime[-1]]


def check_limits(cpu: str | None, memory: str | None) -> None:
    if cpu and not (re.fullmatch(r"\d+(\.\d+)?|\d+m", cpu) and re.search(r"[1-9]", cpu)):
        raise FleetError(f"{cpu!r} is not a CPU limit. Write it like 2, 0.5 or 500m.")
    if memory and not re.fullmatch(r"[1-9]\d*[MGT]i?", memory):
        raise FleetError(f"{memory!r} is not a memory limit. Write it like 4Gi or 2500Mi.")
