"""Documentation that the modules which take a backup share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  backup_dir:
    description: The folder on the host for backups. By default, the one that onboarding recorded.
    type: str
attributes:
  check_mode:
    description: Can say what it would do without doing it.
    support: full
  diff_mode:
    description: Shows what it did, or would do.
    support: full
"""
