"""Documentation that several modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
  diff_mode:
    description: Shows what changed, or would change. A diff never holds a secret.
    support: full
  idempotent:
    description: A second run with the same options changes nothing.
    support: full
"""

    CLI = r"""
options:
  executable:
    description: The C(openshell) command, as a path or a name on the C(PATH).
    type: path
    default: openshell
  gateway:
    description: The name under which the gateway is registered for the user who runs the module.
    type: str
    default: openshell
  call_timeout:
    description: Seconds that one C(openshell) call, or a wait for its effect, may take. Creating, starting and stopping
      a sandbox may take 330.
    type: int
    default: 60
requirements:
  - OpenShell 0.0.111 to 0.0.116
"""

    WORKSPACE = r"""
options:
  workspace:
    description: The workspace to act in.
    type: str
    default: default
"""

    AGENT = r"""
options:
  host:
    description: The RV(nemoclaw.fleet.nemoclaw_plan#module:host) of a plan.
    type: dict
    required: true
  spec:
    description: The RV(nemoclaw.fleet.nemoclaw_plan#module:spec) of a plan.
    type: dict
    required: true
notes:
  - This is a step of the role C(nemoclaw.fleet.nemoclaw), which is the supported way to use it.
"""
