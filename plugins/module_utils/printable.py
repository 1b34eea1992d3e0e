"""Makes text that an agent chose safe to show."""

from __future__ import annotations

import re


def printable(text: object) -> str:
    """One line of ASCII: no control codes for a terminal, and no letter that only looks like another."""
    return re.sub(r"[^ -~]", lambda odd: ascii(odd[0])[1:-1], str(text))
