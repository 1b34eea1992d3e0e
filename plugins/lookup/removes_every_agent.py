# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
name: removes_every_agent
short_description: Whether the plans would leave no host its agent
description:
  - Tells the playbook C(nemoclaw.fleet.onboard) when a removal needs a choice of hosts.
author: The nemoclaw.fleet maintainers
options:
  _terms:
    description: The hosts of the run, with those that could not be planned.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Stop before the whole fleet is emptied
  ansible.builtin.fail:
  when: lookup('nemoclaw.fleet.removes_every_agent', *groups.all)
"""

RETURN = r"""
_raw:
  description: True if every host's agent is to be absent, and one is still there.
  type: bool
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.rollout import removes_every_agent


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **kwargs: Any) -> list[bool]:
        return [removes_every_agent(variables["hostvars"], terms)]
