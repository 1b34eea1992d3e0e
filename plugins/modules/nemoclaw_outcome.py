# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_outcome
short_description: Sum up what became of each host in a rollout
description:
  - Runs on the controller alone, as a task of the playbook C(nemoclaw.fleet.onboard).
  - Warns of the hosts that were left out, and sets the statistic C(nemoclaw) as M(ansible.builtin.set_stats) would,
    which AWX keeps as the job's artifact.
author: The nemoclaw.fleet maintainers
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
options: {}
"""

EXAMPLES = r"""
- name: Sum up
  nemoclaw.fleet.nemoclaw_outcome:
  run_once: true
"""

RETURN = r"""
ansible_stats:
  description: Under C(data.nemoclaw), the hosts that are C(changed), C(unchanged), C(unreachable) and C(held_back),
    and the message of each that C(failed).
  returned: always
  type: dict
"""
