"""A role's variables for one host: rendered, checked against its argument spec, and converted.

They are read here, not passed by a task, so a converged run loads no role and renders only what the inventory sets.
Ansible's own check would cost every host a task, and converts nothing: INI files and `-e` deliver text.
"""

from __future__ import annotations

from collections import ChainMap
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.template import Templar, trust_as_template

from ..module_utils.errors import FleetError

ROLES = Path(__file__).resolve().parents[2] / "roles"


class Role:
    def __init__(self, name: str) -> None:
        self.prefix = f"{name}_"
        defaults, specs = (
            yaml.load((ROLES / name / file).read_bytes(), yaml.CSafeLoader)
            for file in ("defaults/main.yml", "meta/argument_specs.yml")
        )
        self.defaults = {
            key: trust_as_template(value) if "{{" in str(value) else value for key, value in defaults.items()
        }
        # Secrets are `raw`, and stay out of the check so that no message can quote one.
        options = specs["argument_specs"]["main"]["options"]
        self._options = {key: option for key, option in options.items() if option["type"] != "raw"}
        for option in self._options.values():
            if "{{" in str(option.get("default")):
                del option["default"]  # It has been rendered by the time of the check.

    def inputs(self, templar: Templar, task_vars: dict[str, Any]) -> dict[str, Any]:
        """Each variable under its name less the prefix."""
        variables = ChainMap(task_vars, _DEFAULTS)
        given = {name: variables[name] for name in self.defaults}
        templar = templar.copy_with_new_env(available_variables=variables)
        rendered = templar.template(given)
        omitted = {name: self.defaults[name] for name in given.keys() - rendered.keys()}
        return self.typed({**templar.template(omitted), **rendered})

    def typed(self, variables: dict[str, Any]) -> dict[str, Any]:
        """As `inputs`, from rendered variables. One that is missing or was left empty takes its default."""
        options = self._options
        given = {name: _tidied(value, options[name]) for name, value in variables.items() if name in options}
        result = ArgumentSpecValidator(options).validate({name: one for name, one in given.items() if one is not None})
        if result.error_messages:
            raise FleetError(f"{'; '.join(result.error_messages)}. Correct that in the inventory, then run again.")
        checked = {**dict.fromkeys(self.defaults), **variables, **result.validated_parameters}
        return {name.removeprefix(self.prefix): value for name, value in checked.items()}


def with_company(agent_inputs: dict[str, Any], host_inputs: dict[str, Any]) -> dict[str, Any]:
    """An agent's inputs, with the host's settings for the company's network."""
    company = {name: host_inputs[name] for name in ("proxy", "proxy_credentials", "no_proxy", "ca_file")}
    return {**agent_inputs, "company": company}


def _tidied(value: Any, option: dict[str, Any]) -> Any:
    """Without the blanks, stray commas and capitals that people type."""
    if option.get("elements") == "str" and isinstance(value, str | list):
        items = value.split(",") if isinstance(value, str) else value
        return [item.strip() if isinstance(item, str) else item for item in items if str(item or "").strip()]
    if isinstance(value, str) and "choices" in option:
        return value.strip().lower() or None
    return None if value == "" and option["type"] != "str" else value


OPENSHELL, NEMOCLAW = Role("openshell"), Role("nemoclaw")
_DEFAULTS = {**OPENSHELL.defaults, **NEMOCLAW.defaults}
