# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_step
short_description: Take one step of an agent's plan
description:
  - Reads one of the agent's resources again, changes it if it differs, and reads it back.
  - Root takes the steps V(record), V(quarantine), V(relay) and V(upkeep). The owner takes the others.
  - To predict its changes, run M(nemoclaw.fleet.nemoclaw_plan) in check mode.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common.agent
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: none
  diff_mode:
    description: Shows what it changed.
    support: full
options:
  step:
    description: The step.
    type: str
    required: true
    choices:
      record: What is declared for the agent. Upkeep and the day-two playbooks work from it.
      quarantine: Cuts the agent off.
      relay: Lets the sandbox reach a model server on the host's loopback.
      revocation: Deletes the stored keys, or lifts that.
      volumes: For state, config and log.
      config: OpenClaw's settings.
      trust: The private certificate authorities.
      sandbox: Creates, starts, stops, repairs or replaces it. None is deleted before a verified backup is taken.
      policy: The declared policy, the approvals that still hold, and the approval mode.
      upkeep: The timers that work between runs.
      verify: One real turn of the agent.
  facts:
    description: The plan's C(facts).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Run the agent's sandbox
  become: true
  become_user: "{{ plan.host.user }}"
  nemoclaw.fleet.nemoclaw_step:
    step: sandbox
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
    facts: "{{ plan.facts }}"
"""

RETURN = r"""
reply:
  description: What the agent said, with control characters escaped.
  returned: success, for O(step=verify)
  type: str
"""

from ..module_utils.agent.steps import take_step
from ..module_utils.module import run_module
from ..module_utils.options import STEP_OPTIONS


def main() -> None:
    run_module(STEP_OPTIONS, lambda module: take_step(**module.params), supports_check_mode=False)


if __name__ == "__main__":
    main()
