"""Runs the EXAMPLES of every module."""

import yaml

from scripts.reference import constants, module_documentation
from tests.simulated.workstation import IMAGE, PROJECT

MODULES = {path.stem: constants(path)["EXAMPLES"] for path in sorted(PROJECT.glob("plugins/modules/[a-z]*.py"))}
# These need a package manager, or OpenClaw on the host.
ONLY_LIVE = {"openshell_bundle", "nemoclaw_bundle", "nemoclaw_command", "nemoclaw_migration"}
# These stand on a role's plan. The rest are useful on their own.
OF_THE_ROLES = [name for name in MODULES if name.startswith("nemoclaw_") or name == "openshell_host"]
FIRST, LAST = ["nemoclaw_plan"], ["nemoclaw_quarantine", "nemoclaw_removal"]


def tasks_of(names, fleet, host):
    """The examples as they are written, but for the places that a simulated host has elsewhere."""
    places = {
        "https://github.com/NVIDIA/OpenShell/releases/download": fleet.variables["openshell_mirror"],
        "~/": f"{host.folder}/tmp/",
        "/var/lib/nemoclaw": host.variables["openshell_state_dir"],
        "/srv/": f"{fleet.folder}/",
        "alice": "owner",
        "18000": str(host.port),
    }
    tasks = []
    for name in names:
        text = MODULES[name]
        for real, simulated in places.items():
            text = text.replace(real, simulated)
        # An example's own `become` means root.
        tasks += [{"become_user": "root", **task} if "become" in task else task for task in yaml.safe_load(text)]
    return tasks


def modules_run(run):
    return {task.action.rpartition(".")[2] for task in run.succeeded().tasks}


def test_the_examples_of_the_public_modules_run(fleet, gateway):
    names = [name for name in MODULES if name not in {*OF_THE_ROLES, *ONLY_LIVE}]
    defaults = {"nemoclaw.fleet.openshell_forward": {"unit_dir": str(gateway.units), "user": "owner"}}
    block = {"block": tasks_of(names, fleet, gateway), "module_defaults": defaults}
    assert modules_run(fleet.tasks([block], extra_vars={"image": IMAGE, "api_key": "example-key"})) >= set(names)


def test_the_examples_of_the_roles_modules_run(onboarded):
    names = sorted(
        set(OF_THE_ROLES) - ONLY_LIVE,
        key=lambda name: (LAST.index(name) + 1 if name in LAST else -(name in FIRST), name),
    )
    block = {"block": tasks_of(names, onboarded, onboarded.host), "vars": {"plan": "{{ __nemoclaw_plan }}"}}
    block["module_defaults"] = {
        f"nemoclaw.fleet.{name}": {"state_dir": onboarded.host.variables["openshell_state_dir"]}
        for name in names
        if "state_dir" in module_documentation(PROJECT / f"plugins/modules/{name}.py")["options"]
    }
    run = onboarded.tasks([block], extra_vars={"bot_token": "1234:example"})
    assert modules_run(run) >= set(names)
