"""Host specs made from the role's own defaults."""

from pathlib import Path

import yaml

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.host_spec import resolve_host
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.role_inputs import OPENSHELL

ROLE = Path(__file__).parents[2] / "roles/openshell"
_OPTIONS = yaml.safe_load((ROLE / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]
CHECKS = _OPTIONS["openshell_skip_checks"]["choices"]


def spec_for(**inputs):
    return resolve_host(OPENSHELL.typed({f"openshell_{name}": value for name, value in inputs.items()}), str)
