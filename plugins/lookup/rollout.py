# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
name: rollout
short_description: How far a rollout has come
description:
  - Tells the playbook C(nemoclaw.fleet.onboard) whose turn is next, and when to stop.
author: The nemoclaw.fleet maintainers
options:
  _terms:
    description: The hosts of the run, in order.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Name the hosts that have not had their turn
  ansible.builtin.debug:
    msg: "{{ lookup('nemoclaw.fleet.rollout', *groups.all).waiting }}"
"""

RETURN = r"""
_raw:
  description: The hosts that are C(waiting), builders first, that have been C(tried), and that have C(failed).
  type: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.rollout import progress


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **kwargs: Any) -> list[dict[str, list[str]]]:
        return [progress(variables.get("hostvars", {}), terms)]  # --syntax-check and --list-tasks have none.
