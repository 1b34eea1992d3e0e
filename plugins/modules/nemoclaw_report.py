# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_report
short_description: Gather the hosts' answers into one report
description:
  - Runs on the controller, once for a play. It prints the report and writes the files that were asked for.
  - This is a step of the role C(nemoclaw.fleet.operate), which is the supported way to use it.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
options:
  kind:
    description: Which report.
    type: str
    choices: [approvals, audit, quarantine, status]
    required: true
  result:
    description: The variable in which each host has registered the result of the matching module.
    type: str
    required: true
  options:
    description: The role's variables for this kind of report, less their prefix.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Report on the fleet
  ansible.builtin.import_role:
    name: nemoclaw.fleet.operate
    tasks_from: status
"""

RETURN = r"""
report:
  description: The report as data.
  returned: success
  type: dict
failures:
  description: By host name, why the job is not done there.
  returned: success
  type: dict
"""
