"""Host specs made from the role's own defaults."""

from pathlib import Path

import yaml

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.host_spec import resolve_host

ROLE = Path(__file__).parents[2] / "roles/openshell"
DEFAULTS = yaml.safe_load((ROLE / "defaults/main.yml").read_text())


def spec_for(**inputs):
    return resolve_host({**{name.removeprefix("openshell_"): value for name, value in DEFAULTS.items()}, **inputs})
