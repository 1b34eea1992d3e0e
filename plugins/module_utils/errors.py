"""The errors that users see. Each message names the cause and the next step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class FleetError(Exception):
    """A failure that is shown as its message alone, with no traceback."""


class UnreadableError(FleetError):
    """A program succeeded but its output made no sense. That is never taken for "absent"."""

    def __init__(self, what: str, output: str) -> None:
        super().__init__(
            f"Could not understand the output of `{what}`: {output.strip()[:200]!r}. "
            "Nothing was changed on the strength of it. Run the command by hand to see why, then run again."
        )


def result_of(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """A task's result: that of `work`, or its error as a plain message."""
    try:
        return work()
    except FleetError as error:
        return {"failed": True, "msg": str(error)}
    except OSError as error:
        return {"failed": True, "msg": f"{error}. Fix that on the host, then run again."}
