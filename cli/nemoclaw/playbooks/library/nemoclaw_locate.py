"""The agents that are on record on a host, and who Ansible logged in as."""

from __future__ import annotations

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.nemoclaw.fleet.plugins.module_utils.account import login_name
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import recorded_agents
from ansible_collections.nemoclaw.fleet.plugins.module_utils.module import Result, run_module


def locate(module: AnsibleModule) -> Result:
    agents = [{"host": one.host, "spec": {**one.spec, "state": one.state}} for one in recorded_agents(**module.params)]
    return {"changed": False, "agents": agents, "login": login_name()}


if __name__ == "__main__":
    run_module({name: {"type": "str"} for name in ("state_dir", "user", "workspace", "name")}, locate)
