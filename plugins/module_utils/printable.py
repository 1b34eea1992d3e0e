"""Makes text that an agent chose safe to show."""

from __future__ import annotations

import re


def printable(text: object) -> str:
    """One line of ASCII: no control codes for a terminal, and no letter that only looks like another."""
    return re.sub(r"[^ -~]", lambda odd: ascii(odd[0])[1:-1], str(text))


def spelled_out(text: str, keep: str = "") -> str:
    """Text in any script, with what a terminal would obey or hide spelled out, but for the characters in `keep`."""
    return "".join(one if one.isprintable() or one in keep else ascii(one)[1:-1] for one in text)


def printable_lines(text: str) -> str:
    """An agent's text, with nothing in it that a terminal would obey."""
    return spelled_out(text, keep="\n")
