"""Documentation that the day-two modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  state_dir:
    description: The folder in which the host keeps its records.
    type: path
    default: /var/lib/nemoclaw
  user:
    description: Only the agents of this owner.
    type: str
  workspace:
    description: Only the agents in this workspace.
    type: str
  name:
    description: Only the agents with this sandbox name.
    type: str
notes:
  - Run it as root. It works from what onboarding recorded on the host, so it needs no key or blueprint.
"""
