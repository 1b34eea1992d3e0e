"""Which `nemoclaw` command a host is to have."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..module_utils.errors import FleetError
from ..module_utils.records import fingerprint, sha256


def resolve_command(inputs: dict[str, Any], locate: Callable[[str], str]) -> dict[str, Any] | None:
    """`identity` differs whenever the source or its wheels do."""
    if not (source := (inputs["command"] or "").strip()):
        return None
    identity = fingerprint({wheel.name: sha256(wheel) for wheel in wheels_of(source, locate)} or source)
    return {"source": source, "identity": identity, "python": inputs["command_python"] or None}


def wheels_of(source: str, locate: Callable[[str], str]) -> list[Path]:
    """The controller's files that `source` names. A requirement for pip names none."""
    if re.search(r"https?://[^/\s]*@", source):
        raise FleetError("nemoclaw_command holds a login, which the process list would show. Give a wheel instead.")
    if "://" in source or "==" in source:
        return []
    path = Path(locate(source))
    wheels = sorted(path.glob("*.whl")) if path.is_dir() else [path]
    if sum(wheel.match("nemoclaw_fleet-*.whl") for wheel in wheels) != 1:
        raise FleetError(f"{source} must be, or hold, one nemoclaw_fleet-*.whl. `pip wheel CLONE -w FOLDER` makes it.")
    return wheels
