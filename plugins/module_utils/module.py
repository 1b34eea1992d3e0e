"""The glue between a resource and Ansible. Nothing else in module_utils imports Ansible."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from ansible.module_utils.basic import AnsibleModule

from .errors import result_of
from .names import check_name
from .openshell import OpenShell
from .resource import Resource, report
from .versions import check_supported

Live = TypeVar("Live")
Result = dict[str, Any]

CLI_OPTIONS: dict[str, Any] = {
    "executable": {"type": "path", "default": "openshell"},
    "gateway": {"type": "str", "default": "openshell"},
    "call_timeout": {"type": "int", "default": 60},
}
WORKSPACE_OPTIONS: dict[str, Any] = {**CLI_OPTIONS, "workspace": {"type": "str", "default": "default"}}
STATE_OPTION: dict[str, Any] = {"state": {"type": "str", "choices": ["present", "absent"], "default": "present"}}


def run_module(argument_spec: dict[str, Any], work: Callable[[AnsibleModule], Result], **rules: Any) -> None:
    """Run `work` as a module. It supports check mode unless `rules` say otherwise."""
    module = AnsibleModule(argument_spec=argument_spec, **{"supports_check_mode": True, **rules})
    result = result_of(lambda: work(module))
    for warning in result.pop("warnings", []):
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def cli_from(params: dict[str, Any]) -> OpenShell:
    workspace = check_name(params.get("workspace", "default"), "a workspace's name")
    return OpenShell(params["executable"], params["gateway"], workspace, params["call_timeout"])


def connect(params: dict[str, Any]) -> OpenShell:
    """The CLI that a module's options describe, once its gateway is known to answer and to be supported."""
    cli = cli_from(params)
    check_supported(cli.version())
    return cli


def converge(
    module: AnsibleModule,
    resource: Resource[Live],
    lock: AbstractContextManager[None] | None = None,
    returns: Callable[[Live], Result] | None = None,
) -> Result:
    """Bring a resource to its wanted state, and give the module's result."""
    with nullcontext() if module.check_mode or lock is None else lock:
        change, live = resource.converge(module.check_mode)
    return {**report(change), **(returns(live) if returns else {})}
