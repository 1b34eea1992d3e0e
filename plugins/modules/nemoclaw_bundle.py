# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_bundle
short_description: Start, seal or verify an offline bundle
description:
  - Runs on the controller alone. The playbooks C(nemoclaw.fleet.bundle) and C(nemoclaw.fleet.onboard) are the supported
    way to use it.
author: The nemoclaw.fleet maintainers
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: none
options:
  state:
    description:
      - V(started) checks the variables and puts the blueprint in the bundle.
      - V(sealed) writes the manifest of all that the bundle holds.
      - V(verified) checks the bundle against its digest, and that it holds what O(plan) needs.
    type: str
    choices: [started, sealed, verified]
    required: true
  architecture:
    description: The host's, for O(state=started).
    type: str
  plan:
    description: The result of M(nemoclaw.fleet.nemoclaw_plan), for O(state=verified).
    type: dict
"""

EXAMPLES = r"""
- name: Seal the bundle
  nemoclaw.fleet.nemoclaw_bundle:
    state: sealed
"""

RETURN = r"""
folder:
  description: The bundle's full path on the controller.
  returned: success
  type: str
digest:
  description: The value for C(nemoclaw_bundle_digest).
  returned: when O(state=sealed)
  type: str
"""
