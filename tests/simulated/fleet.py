"""Simulated workstations, and an inventory of them."""

import yaml

from tests.live.harness.playbook import run_playbook

from .release import VERSION, publish
from .workstation import Workstation

KEY = "simulated-key-a-0123456789"


class Fleet:
    """Use it in a `with` block, which ends the hosts' processes."""

    def __init__(self, folder, version=VERSION):
        self.folder, self.inventory, self.hosts = folder, folder / "inventory.yml", {}
        self.variables = {
            **publish(folder / "mirror", version),
            "openshell_user": "owner",
            "openshell_cache_dir": str(folder / "cache"),
            "openshell_install_packages": False,
            "openshell_close_ports": False,
            # These would measure the real machine.
            "openshell_skip_checks": ["platform", "landlock", "memory", "disk", "ports", "container"],
            "nemoclaw_blueprint_cache": str(folder / "cache/blueprints"),
            "nemoclaw_api_key": KEY,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for host in self.hosts.values():
            host.close()

    def add_host(self, name="ws1", **variables):
        host = self.hosts[name] = Workstation(self.folder / "hosts" / name)
        host.variables.update(variables)
        self.write_inventory()
        return host

    def write_inventory(self):
        hosts = {name: host.variables for name, host in self.hosts.items()}
        groups = {"all": {"vars": self.variables, "children": {"workstations": {"hosts": hosts}}}}
        self.inventory.write_text(yaml.safe_dump(groups, sort_keys=False))

    def playbook(self, name, *args, extra_vars=None, env=None):
        """Run a playbook, and return the same kind of result as the live hosts' harness does."""
        self.write_inventory()
        return run_playbook(self, name, args, extra_vars or {}, env or {}, timeout=240)

    def onboard(self, *args, env=None, **variables):
        return self.playbook("onboard.yml", *args, extra_vars=variables, env=env)

    def tasks(self, tasks, *args, user="owner", **options):
        """Run a list of tasks on every host, as `user` through sudo."""
        play = {"hosts": "all", "gather_facts": False, "become": True, "become_user": user, "tasks": tasks}
        (self.folder / "tasks.yml").write_text(yaml.safe_dump([play], sort_keys=False))
        return self.playbook(self.folder / "tasks.yml", *args, **options)
