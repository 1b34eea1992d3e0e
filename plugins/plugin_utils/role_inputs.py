"""Checks the role's variables against its argument spec, and converts them: INI files and `-e` deliver text.

Ansible's own check converts nothing, and would cost every host a task.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils.errors import FleetError

PREFIX = "nemoclaw_"
_SPECS = Path(__file__).resolve().parents[2] / "roles" / "nemoclaw" / "meta" / "argument_specs.yml"
_OPTIONS = yaml.load(_SPECS.read_bytes(), yaml.CSafeLoader)["argument_specs"]["main"]["options"]


def typed(inputs: dict[str, Any]) -> dict[str, Any]:
    """`inputs` has each variable under its name less the prefix. One that was left empty takes its default."""
    # Secrets are `raw`, and stay out of here so that no message can quote one.
    options = {name: option for name, option in _OPTIONS.items() if option["type"] != "raw"}
    given = {PREFIX + name: value for name, value in inputs.items() if PREFIX + name in options and value is not None}
    result = ArgumentSpecValidator({name: _checks(option) for name, option in options.items()}).validate(given)
    if result.error_messages:
        raise FleetError(f"{'; '.join(result.error_messages)}. Correct that in the inventory, then run again.")
    checked = {name.removeprefix(PREFIX): value for name, value in result.validated_parameters.items()}
    for name, value in checked.items():
        if options[PREFIX + name].get("elements") == "str":
            checked[name] = [item.strip() for item in value or [] if item and item.strip()]
    return {**inputs, **checked}


def _checks(option: dict[str, Any]) -> dict[str, Any]:
    """A default that is a template has been applied already."""
    return {key: value for key, value in option.items() if not (key == "default" and "{{" in str(value))}
