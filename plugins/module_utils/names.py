"""The rule for sandbox and workspace names."""

from __future__ import annotations

import re

from .errors import FleetError

MAX_LENGTH = 19


def check_name(name: str, what: str) -> str:
    if len(name) > MAX_LENGTH or not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise FleetError(
            f"{name!r} cannot be {what}. Choose a name of at most {MAX_LENGTH} lower-case letters, digits and "
            "single inner hyphens that starts with a letter."
        )
    return name
