"""Host specs made from the role's own defaults."""

from pathlib import Path

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.host_spec import resolve_host
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.role_inputs import OPENSHELL

ROLE = Path(__file__).parents[2] / "roles/openshell"


def spec_for(**inputs):
    return resolve_host(OPENSHELL.typed({f"openshell_{name}": value for name, value in inputs.items()}))
