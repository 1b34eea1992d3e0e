# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_summary
short_description: Say what runs on a workstation, or why its run has failed
description:
  - Runs on the controller alone, as the last task of the role C(nemoclaw.fleet.nemoclaw) and of the playbook
    C(nemoclaw.fleet.onboard).
  - Fails a host that needs a new sandbox and may not have one, and a host that a rollout left out.
author: The nemoclaw.fleet maintainers
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
options:
  rollout:
    description: The statistic that M(nemoclaw.fleet.nemoclaw_outcome) sets, if the host was part of a rollout.
    type: dict
"""

EXAMPLES = r"""
- name: Summary
  nemoclaw.fleet.nemoclaw_summary:
"""

RETURN = r"""
msg:
  description: The agent, its blueprint, model and access, how to reach it, and its reply if the run asked for one.
  returned: success
  type: dict
"""
