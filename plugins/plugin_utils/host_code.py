"""The code that runs on hosts, as the controller has it, and the way to call a host's compiled copy of it."""

from __future__ import annotations

import hashlib
import json
import shlex
from pathlib import Path
from typing import Any

from ..module_utils.code import INTERPRETER, PACKAGE, STARTED
from ..module_utils.errors import FleetError
from ..module_utils.printable import printable_lines
from .action import FleetAction

_FOLDER = Path(__file__).resolve().parent.parent / "module_utils"
# Ansible acts on some keys of a result, so a host may set only these.
_ANSWERED = (
    "failed", "msg", "changed", "diff", "reply", "host", "facts", "steps", "host_steps", "agent_steps", "changes",
)  # fmt: skip

# Read on import, which Ansible does once, before it forks for each host.
SOURCES = {path.relative_to(_FOLDER).as_posix(): path.read_text("utf-8") for path in sorted(_FOLDER.rglob("*.py"))}
FINGERPRINT = hashlib.sha256("\0".join(part for source in SOURCES.items() for part in source).encode()).hexdigest()[:20]


def call_installed(action: FleetAction, module: str, request: dict[str, Any], state_dir: str) -> dict[str, Any] | None:
    """None if nothing was started, as on a host that lacks this very code. The module then does the work."""
    if not action._connection.is_pipelining_enabled():
        return None
    named = str(action._templar.template(action.variables.get("ansible_python_interpreter", "auto")))
    python = f'"$(cat {INTERPRETER})"' if named.startswith("auto") else named
    folder = shlex.quote(f"{state_dir}/code/{FINGERPRINT}")
    command = f"{action._compute_environment_string()} {python} -m {PACKAGE}.installed {module}"
    # Ansible takes a host that does not read its input for unreachable.
    line = f"cd {folder} && {command} || cat >/dev/null"
    answer = action._low_level_execute_command(line, in_data=json.dumps(request).encode())
    _, started, output = answer["stdout"].partition(STARTED)
    if not started:
        return None
    try:
        result = dict(json.loads(output.rstrip().rpartition("\n")[2]))
    except (TypeError, ValueError):
        said = printable_lines(answer["stderr"].strip()[-2000:])
        raise FleetError(f"The work on the host broke off. Run again, which finishes it. {said}") from None
    for warning in result.get("warnings", []):
        action._display.warning(warning)
    return {name: result[name] for name in _ANSWERED if name in result}
