"""`make bench`: the collection beside its baselines, on a live host. Name cases to run only those."""

from __future__ import annotations

import argparse

from tests.live.harness import Lab

from . import backup, changes, command, converged, life_cycle, sizes
from .rig import Rig

LIVE = {
    "one-host": converged.one_host,
    "twenty-hosts": converged.twenty_hosts,
    "preset": changes.preset,
    "model": changes.model_switch,
    "first-reply": changes.first_reply,
    "command": command.command,
    "backup": backup.backup,
    "verbs": life_cycle.verbs,
    "life-cycle": life_cycle.life_cycle,
    "sizes": sizes.sizes,  # Last, as it leaves the host crowded.
}
ON_OWN_HOSTS = {"migration": life_cycle.migration, "two-hundred": converged.two_hundred_simulated}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join([*LIVE, *ON_OWN_HOSTS]))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    cases = options.cases or [*LIVE, *ON_OWN_HOSTS]
    if unknown := set(cases) - LIVE.keys() - ON_OWN_HOSTS.keys():
        parser.error(f"no such case: {', '.join(unknown)}")
    if live := [LIVE[case] for case in cases if case in LIVE]:
        with Lab() as lab:
            rig = Rig(lab, options.rounds)
            for case in live:
                case(rig)
    for name in ON_OWN_HOSTS.keys() & cases:
        ON_OWN_HOSTS[name]()


main()
