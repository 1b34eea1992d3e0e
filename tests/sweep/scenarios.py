"""The jobs that the sweep interrupts: how a host stands before each, and which of the agent's files must outlast it."""

import tarfile
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.simulated.release import publish

FILES = {"notes/plan.txt": "directly under /sandbox", ".openclaw/memory.txt": "on the state volume"}
LATER = {name: text.upper() for name, text in FILES.items()}  # Their sizes do not give them away.
NEW_IMAGE = "localhost/newer:1"


@dataclass(frozen=True)
class Scenario:
    playbook: str
    prepare: Callable
    in_sandbox: dict = field(default_factory=dict)  # The agent's files once the job is done.
    in_backup: dict = field(default_factory=dict)  # What the job takes away, which a backup must then hold.


def sandbox_folders(host):
    return list(host.folder.glob("docker/containers/openshell-*/sandbox"))


def files_in_sandbox(host):
    paths = {name: folder / name for folder in sandbox_folders(host) for name in FILES}
    return {name: path.read_text() for name, path in paths.items() if path.exists()}


def files_in_backups(host):
    """One entry for each finished backup."""
    found = []
    for path in host.folder.glob("home/owner/.local/state/nemoclaw/backups/*/*/*.tar.gz"):
        with tarfile.open(path) as archive:
            names = [name for name in FILES if f"sandbox/{name}" in archive.getnames()]
            found.append({name: archive.extractfile(f"sandbox/{name}").read().decode() for name in names})
    return found


def _write(host, files):
    (folder,) = sandbox_folders(host)
    for name, text in files.items():
        host.put(folder / name, text)


def _with_an_agent(fleet, host):
    fleet.onboard().succeeded()
    _write(host, FILES)


def _on_an_older_openshell(fleet, host):
    newer = dict(fleet.variables)
    fleet.variables.update(publish(fleet.folder / "mirror", "0.0.111"))
    _with_an_agent(fleet, host)
    fleet.variables.update(newer)


def _with_a_new_image(fleet, host):
    _with_an_agent(fleet, host)
    host.load_image(NEW_IMAGE)
    fleet.variables.update(nemoclaw_image=NEW_IMAGE, nemoclaw_replace="when_needed")


def _with_a_backup(fleet, host):
    _with_an_agent(fleet, host)
    fleet.playbook("backup.yml").succeeded()
    _write(host, LATER)
    fleet.variables["nemoclaw_restore"] = "latest"


SCENARIOS = {
    "onboarding": Scenario("onboard.yml", lambda fleet, host: None),
    "upgrade": Scenario("onboard.yml", _on_an_older_openshell, FILES),
    "replacement": Scenario("onboard.yml", _with_a_new_image, FILES),
    "restore": Scenario("restore.yml", _with_a_backup, FILES, LATER),
    "removal": Scenario("remove.yml", _with_an_agent, in_backup=FILES),
}
