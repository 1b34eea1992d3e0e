"""The jobs that stop, start or move an agent: with few files, and with 1 GB in 50,000."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tests.live.command_kit import Controller, install_on_hosts, on_host, ready_to_migrate
from tests.live.harness import ADMIN, KEY, MODEL, OWNER, Lab

from .backup import FILL
from .measure import Contender, time_each
from .rig import Rig

ON_THE_HOST = ("ask Hello", "doctor", "upload notes", "download notes --force", "backup")
FROM_THE_CONTROLLER = (
    "plan",
    "policy add npm",
    "model lab/other",
    "stop",
    "start",
    "rebuild --yes",
    "restore latest --yes",
)


def life_cycle(rig: Rig) -> None:
    time_each("Few files", _playbooks(rig))
    rig.agent.run(FILL)
    time_each("1 GB in 50,000 files", _playbooks(rig))


def verbs(rig: Rig) -> None:
    install_on_hosts(rig.lab).succeeded()
    rig.host.put(f"/home/{OWNER}/notes", "A note.\n", OWNER)
    time_each("On the host", ((verb, partial(rig.verb, verb)) for verb in ON_THE_HOST))
    (folder := rig.lab.folder / "controller").mkdir()
    nemoclaw, inventory = Controller(folder).nemoclaw, rig.lab.inventory
    time_each(
        "From the controller",
        ((verb, partial(nemoclaw, *verb.split(), "-i", inventory)) for verb in (*FROM_THE_CONTROLLER, "destroy --yes")),
    )
    rig.play("onboard.yml")


def migration() -> None:
    """On hosts of its own, which have no OpenShell yet."""
    for title, fill in {"few files": "true", "1 GB in 50,000 files": FILL}.items():
        with Lab() as lab:
            openclaw = ready_to_migrate(lab, host := lab.add_host(), MODEL, KEY)
            openclaw("agent", "--local", "--agent", "main", "--message", "Hello")
            host.run(fill.replace("/sandbox/.openclaw", f"/home/{ADMIN}/.openclaw/workspace"), ADMIN)
            nemoclaw = on_host(host, "nemoclaw", user=ADMIN)
            verbs = ("migrate --dry-run --set @lab.json", "migrate --yes --set @lab.json", "eject --yes")
            time_each(f"Migrating {title}", ((verb, partial(nemoclaw, *verb.split())) for verb in verbs))


def _playbooks(rig: Rig) -> Iterator[tuple[str, Contender]]:
    yield "backup.yml", lambda: rig.play("backup.yml")
    yield "restore.yml", lambda: rig.play("restore.yml", nemoclaw_restore="latest")
    yield "onboard.yml, to replace", lambda: rig.play("onboard.yml", nemoclaw_replace="always")
    yield "quarantine.yml", lambda: rig.play("quarantine.yml", nemoclaw_hosts="all", nemoclaw_reason="a benchmark")
    yield "quarantine.yml, to lift", lambda: rig.play("quarantine.yml", nemoclaw_hosts="all", nemoclaw_lift="openclaw")
    rig.play("onboard.yml")
    yield "remove.yml", lambda: rig.play("remove.yml")
    rig.play("onboard.yml")
